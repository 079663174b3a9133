// Stores changed and new tasks, new edges and events.
// The :Cancelled label lets walks pass through a task without reading its status.
CALL () {
  UNWIND $args.updates AS task
  MATCH (t:Task {id: task.id})
  USING INDEX SEEK t:Task(id)
  SET t.stamp = $args.stamp, t += task.changes
  FOREACH (_ IN CASE WHEN task.changes.status = 'CANCELLED' THEN [1] END | SET t:Cancelled)
  FOREACH (_ IN CASE WHEN task.changes.status <> 'CANCELLED' THEN [1] END | REMOVE t:Cancelled)
}
CALL () {
  UNWIND $args.tasks AS task
  CREATE (t:Task) SET t = task, t.stamp = $args.stamp
  FOREACH (_ IN CASE WHEN task.status = 'CANCELLED' THEN [1] END | SET t:Cancelled)
}
CALL () {
  // Already checked under the project's lock. Each row: source, target, type, properties.
  UNWIND $args.edges AS edge
  MATCH (source:Task {id: edge[0]})
  USING INDEX SEEK source:Task(id)
  MATCH (target:Task {id: edge[1]})
  USING INDEX SEEK target:Task(id)
  FOREACH (_ IN CASE WHEN edge[2] = 'DEPENDS_ON' THEN [1] END |
    CREATE (source)-[e:DEPENDS_ON]->(target) SET e = edge[3])
  FOREACH (_ IN CASE WHEN edge[2] = 'RELATES_TO' THEN [1] END |
    CREATE (source)-[e:RELATES_TO]->(target) SET e = edge[3])
}
CALL () { FOREACH (event IN $args.events | CREATE (e:Event) SET e = event) }
