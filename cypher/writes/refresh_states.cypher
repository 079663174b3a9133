// Brings the stored state up to date after a write, for just the tasks that it can affect: those
// whose own edges changed, and the effective dependents of prerequisites that changed.
// The project's counts follow. With `disturbed`, dependents that have started turn stale.
CALL () {
  UNWIND $args.task_ids AS id
  MATCH (t:Task {id: id}) USING INDEX SEEK t:Task(id)
  RETURN t
  UNION
  UNWIND $args.prerequisite_ids AS id
  MATCH (prerequisite:Task {id: id}) USING INDEX SEEK prerequisite:Task(id)
  MATCH (prerequisite) (()<-[:DEPENDS_ON]-(:Cancelled))* (passed)
  WITH DISTINCT passed
  MATCH (passed)<-[:DEPENDS_ON]-(t)
  FOREACH (_ IN CASE WHEN $args.disturbed IS NOT NULL AND NOT t.status IN ['DRAFT', 'PLANNED']
    THEN [1] END | SET t.disturbed = $args.disturbed)
  RETURN t
}
WITH t WHERE NOT t:Cancelled
WITH t, EXISTS {
  MATCH (t) (()-[:DEPENDS_ON]->(:Cancelled))* (passed)
  WITH DISTINCT passed
  MATCH (passed)-[:DEPENDS_ON]->(prerequisite:!Cancelled)
  WHERE prerequisite.status <> 'DONE'
} AS has_blockers
WHERE has_blockers <> t.has_blockers
WITH t, has_blockers, t.state AS before, CASE
  WHEN has_blockers AND t.status IN ['DRAFT', 'PLANNED'] THEN 'BLOCKED'
  ELSE t.unblocked_state END AS after
SET t.has_blockers = has_blockers, t.state = after
WITH collect([t.rank, t.id, has_blockers, before, after, t.ref, t.title]) AS changed,
     count(CASE after WHEN 'READY' THEN 1 END) - count(CASE before WHEN 'READY' THEN 1 END) AS ready,
     count(CASE after WHEN 'BLOCKED' THEN 1 END) - count(CASE before WHEN 'BLOCKED' THEN 1 END)
       AS blocked
MATCH (p:Space {id: $args.project_id})
USING INDEX SEEK p:Space(id)
SET p.ready = p.ready + ready, p.blocked = p.blocked + blocked
RETURN changed
