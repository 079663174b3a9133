// Takes the lock, and a quick look for an implementer: the work under way that holds files or is
// to be taken over, and the first ready task that suits, which is nearly always the one.
{{locked}}
CALL (p, now) {
  UNWIND ['IN_PROGRESS', 'IN_REVIEW'] AS state
  MATCH (t:Task {project_id: p.id, state: state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  WITH t, now WHERE t.files <> [] OR t.needs_worker OR t.claim_expires_at <= now
  RETURN collect([field IN $args.candidate_fields | t[field]]) AS under_way
}
CALL (p) {
  WITH p.id AS project_id
  MATCH (t:Task {project_id: project_id, state: 'READY'})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0 AND t.attempts < $args.max_attempts
    // With OR, the planner would seek twice and lose the index's order.
    AND CASE WHEN t.assignees = [] THEN true ELSE $args.worker IN t.assignees END
    AND {{claim_filter}}
  WITH t ORDER BY t.project_id, t.state, t.rank LIMIT 1
  WITH properties(t) AS stored
  RETURN collect([field IN $args.whole_fields | stored[field]]) AS first
}
RETURN [field IN $args.project_fields | p[field]] AS project, tasks, receipt, now, under_way, first
