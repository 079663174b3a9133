// What the critical path and the execution order are worked out from: the tasks that are not
// done, either all those in `states` or just those named in `refs`.
CALL () {
  UNWIND $args.states AS state
  MATCH (t:Task {project_id: $args.project_id, state: state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  RETURN t
  UNION ALL
  UNWIND $args.refs AS ref
  MATCH (t:Task {ref: ref}) USING INDEX SEEK t:Task(ref)
  WHERE t.project_id = $args.project_id AND t.status <> 'DONE'
  RETURN t
}
RETURN collect([t.number, t:Cancelled, t.priority, t.estimate,
                [(t)-[:DEPENDS_ON]->(other) | other.number]]) AS tasks
