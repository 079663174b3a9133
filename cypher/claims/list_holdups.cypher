// The first tasks in each state that can hold work up, to tell a worker why it got nothing.
UNWIND ['IN_PROGRESS', 'IN_REVIEW', 'DRAFT', 'PLANNABLE', 'READY'] AS state
CALL (state) {
  MATCH (t:Task {project_id: $args.project_id, state: state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  RETURN t ORDER BY t.project_id, t.state, t.rank LIMIT $args.limit
}
RETURN collect([field IN $args.fields | t[field]]) AS tasks
