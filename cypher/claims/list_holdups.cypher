// The first tasks in each state that can hold work up, to tell a worker why it got nothing.
UNWIND ['IN_PROGRESS', 'IN_REVIEW', 'DRAFT', 'PLANNABLE', 'WAITING', 'READY'] AS state
CALL (state) {
  {{in_state is=state}}
  RETURN t ORDER BY t.project_id, t.state, t.rank LIMIT $args.limit
}
RETURN collect([field IN $args.fields | t[field]]) AS tasks
