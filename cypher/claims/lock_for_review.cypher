// Takes the lock, and a quick look for a reviewer: the task that suits and has waited longest.
{{locked}}
CALL (p, now) {
  MATCH (t:Task {project_id: p.id, state: 'IN_REVIEW'})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  WITH t, now
  WHERE NOT t.has_blockers AND coalesce(t.claim_expires_at, now) <= now
    AND t.review_attempts < $args.max_attempts AND coalesce(t.worker <> $args.worker, true)
    AND {{claim_filter}}
  WITH t ORDER BY t.status_since, t.number LIMIT 1
  RETURN collect([field IN $args.whole_fields | t[field]]) AS first
}
RETURN [field IN $args.project_fields | p[field]] AS project, tasks, receipt, now, [] AS under_way,
       first
