// Removes edges, and tasks with their edges. Events stay.
CALL () {
  UNWIND $args.deleted_edges AS edge
  MATCH (source:Task {id: edge[0]})
  USING INDEX SEEK source:Task(id)
  MATCH (source)-[e:DEPENDS_ON|RELATES_TO]->()
  WHERE e.id = edge[1]
  DELETE e
}
CALL () {
  UNWIND $args.deleted_tasks AS id
  MATCH (t:Task {id: id})
  USING INDEX SEEK t:Task(id)
  OPTIONAL MATCH (start:Start {id: id})
  DETACH DELETE t, start
}
