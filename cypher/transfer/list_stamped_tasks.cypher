// The numbers of the tasks that were saved after a stamp, with an event or without.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, stamp)
WHERE t.stamp > $args.after
RETURN collect(t.number) AS numbers
