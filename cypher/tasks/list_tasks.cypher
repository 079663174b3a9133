// A page of the tasks that pass a filter, by number. It reads from `start` and stops after
// `scan` matches, so only a caller who wants the total pays for the whole project.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, number)
WHERE t.number > $args.start AND {{task_filter}}
WITH t, t.number AS key ORDER BY t.project_id, t.number LIMIT $args.scan
{{page_of_tasks}}
