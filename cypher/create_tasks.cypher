// New tasks. The :Cancelled label lets walks pass through a task without reading its status.
UNWIND $args.tasks AS task
CREATE (t:Task)
SET t = task
WITH t, task
WHERE task.status = 'CANCELLED'
SET t:Cancelled
