// Changes the given properties of tasks; null removes one.
UNWIND $args.tasks AS task
MATCH (t:Task {id: task.id})
USING INDEX SEEK t:Task(id)
SET t += task.changes
FOREACH (_ IN CASE WHEN task.changes.status = 'CANCELLED' THEN [1] END | SET t:Cancelled)
FOREACH (_ IN CASE WHEN task.changes.status <> 'CANCELLED' THEN [1] END | REMOVE t:Cancelled)
