// For each epic: whether unfinished work depends on it, its descendants, and the questions that it
// or they depend on.
UNWIND $args.ids AS id
MATCH (epic:Task {id: id})
USING INDEX SEEK epic:Task(id)
CALL (epic) {
  MATCH (epic)-[:HAS_CHILD*1..]->(t)
  WITH DISTINCT t
  WITH t ORDER BY t.number
  RETURN collect(t) AS descendants
}
CALL (epic, descendants) {
  UNWIND descendants + epic AS member
  MATCH (member)-[:DEPENDS_ON]->(t) WHERE t.kind = 'QUESTION'
  RETURN collect(DISTINCT t) AS questions
}
RETURN collect([
  id,
  EXISTS { MATCH (epic)<-[:DEPENDS_ON]-(other) WHERE other.status <> 'DONE' },
  [t IN descendants | {{family_member}}],
  [t IN questions | {{family_member}}]
]) AS families
