// How many effective prerequisites each started task has, among those that an edge from these
// sources can affect. Run before and after edges change, it tells which of them turned stale.
UNWIND $args.source_ids AS id
MATCH (source:Task {id: id})
USING INDEX SEEK source:Task(id)
MATCH (source) ((:Cancelled)<-[:DEPENDS_ON]-())* (t)
WITH DISTINCT t
WHERE NOT t.status IN ['DRAFT', 'PLANNED']
CALL (t) {
  MATCH (t) (()-[:DEPENDS_ON]->(:Cancelled))* (passed)
  WITH DISTINCT passed
  MATCH (passed)-[:DEPENDS_ON]->(prerequisite:!Cancelled)
  RETURN count(DISTINCT prerequisite) AS prerequisites
}
RETURN collect([t.id, prerequisites]) AS tasks
