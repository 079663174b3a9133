// The first tasks in each state that can hold work up, and those deferred, to
// tell a worker why it got nothing.
UNWIND ['IN_PROGRESS', 'IN_REVIEW', 'DRAFT', 'PLANNABLE', 'WAITING', 'READY'] AS state
CALL (state) {
  {{in_state is=state}}
  RETURN t ORDER BY t.project_id, t.state, t.rank LIMIT $args.limit
}
WITH collect(t) AS tasks
CALL () {
  MATCH (t:Task) USING INDEX SEEK t:Task(held_until)
  WHERE t.held_until > 0
  WITH t WHERE t.project_id = $args.project_id AND t.state = 'BLOCKED'
  WITH t ORDER BY t.held_until LIMIT $args.limit
  RETURN collect(t) AS deferred
}
RETURN [t IN tasks + deferred | [field IN $args.fields | t[field]]] AS tasks
