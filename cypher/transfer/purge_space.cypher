// Deletes a batch of a hidden project's tasks and events.
CALL () {
  MATCH (n:Task {project_id: $args.id})
  USING INDEX SEEK n:Task(project_id, number)
  WHERE n.number > 0
  RETURN n LIMIT 500
  UNION ALL
  MATCH (n:Event {project_id: $args.id})
  USING INDEX SEEK n:Event(project_id, revision)
  WHERE n.revision > 0
  RETURN n LIMIT 2000
}
OPTIONAL MATCH (start:Start {id: n.id})
DETACH DELETE n, start
RETURN count(*) AS deleted
