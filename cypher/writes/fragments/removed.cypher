// Removes edges, and tasks with their edges. Events stay.
CALL () {
  UNWIND $args.deleted_edges AS id
  CALL (id) {
    MATCH ()-[e:DEPENDS_ON {id: id}]->() USING INDEX SEEK e:DEPENDS_ON(id)
    RETURN e
    UNION ALL
    MATCH ()-[e:RELATES_TO {id: id}]->() USING INDEX SEEK e:RELATES_TO(id)
    RETURN e
  }
  WITH e WHERE e.project_id = $args.project_id
  DELETE e
}
CALL () {
  UNWIND $args.deleted_tasks AS id
  MATCH (t:Task {id: id})
  USING INDEX SEEK t:Task(id)
  OPTIONAL MATCH (start:Start {id: id})
  DETACH DELETE t, start
}
