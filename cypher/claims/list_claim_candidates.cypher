// What a claim chooses from: the work under way, and the next ready tasks that this worker may
// take. Whether their files collide is decided by the caller.
CALL () {
  UNWIND ['IN_PROGRESS', 'IN_REVIEW'] AS state
  MATCH (t:Task {project_id: $args.project_id, state: state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  WITH t, t.claim_expires_at AS expiry
  RETURN min(CASE WHEN expiry > $args.now THEN expiry END) AS next_expiry,
         collect(CASE WHEN t.files <> [] OR expiry <= $args.now
           THEN [field IN $args.fields | t[field]] END) AS under_way
}
CALL () {
  MATCH (t:Task {project_id: $args.project_id, state: 'READY'})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > $args.after AND t.attempts < $args.max_attempts
    // With OR, the planner would seek twice and lose the index's order.
    AND CASE WHEN t.assignees = [] THEN true ELSE $args.worker IN t.assignees END
    AND all(tag IN $args.tags WHERE tag IN t.tags)
    AND CASE WHEN $args.category IS NULL THEN true ELSE t.category = $args.category END
  WITH t ORDER BY t.project_id, t.state, t.rank LIMIT $args.limit
  RETURN collect([field IN $args.ready_fields | t[field]]) AS ready
}
RETURN under_way, ready, next_expiry
