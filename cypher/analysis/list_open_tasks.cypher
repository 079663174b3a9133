// What the critical path and the execution order are worked out from: the tasks that are not
// done, either all those in `states` or just those named in `refs`, and the starts above them.
CALL () {
  UNWIND $args.states AS state
  {{in_state is=state}}
  RETURN t
  UNION ALL
  UNWIND $args.refs AS ref
  MATCH (t:Task {ref: ref}) USING INDEX SEEK t:Task(ref)
  WHERE t.project_id = $args.project_id
  RETURN t
}
WITH t, t.parent_number AS parent
WITH collect(CASE WHEN $args.refs = [] OR t.status <> 'DONE' THEN
       [t.number, t:Cancelled, t.priority, t.estimate,
        [(t)-[:DEPENDS_ON|INHERITS]->(other) | other.number], parent] END) AS tasks,
     collect(DISTINCT parent) + collect(CASE WHEN $args.refs <> [] THEN t.number END) AS parents
CALL (parents) {
  UNWIND parents AS number
  MATCH (parent:Task {project_id: $args.project_id, number: number})
  USING INDEX SEEK parent:Task(project_id, number)
  MATCH (own:Start {id: parent.id})
  USING INDEX SEEK own:Start(id)
  MATCH (own) (()-[:INHERITS]->(:Start))* (start)
  WITH DISTINCT start
  RETURN collect([start.number, true, 'NORMAL', null,
                  [(start)-[:INHERITS]->(other) | other.number], null]) AS starts
}
RETURN tasks + starts AS tasks
