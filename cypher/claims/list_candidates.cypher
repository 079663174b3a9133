// Every task in some states, and every task that a save has touched since a stamp.
CALL () {
  UNWIND $args.states AS state
  {{in_state is=state}}
  RETURN t
  UNION ALL
  MATCH (t:Task {project_id: $args.project_id})
  USING INDEX SEEK t:Task(project_id, stamp)
  WHERE t.stamp > $args.after_stamp
  RETURN t
}
RETURN collect([field IN $args.fields | t[field]]) AS tasks
