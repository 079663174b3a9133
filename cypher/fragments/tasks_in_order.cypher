// A page of the tasks that pass a filter, in the order of the indexed property `by`. It reads from
// `start` and stops after `scan` matches, so only a caller who wants the total pays for them all.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, {{by}})
WHERE t.{{by}} > $args.start AND t.{{by}} <= $args.end
WITH t, t.{{by}} AS key WHERE {{task_filter}}
WITH t, key ORDER BY t.project_id, t.{{by}} LIMIT $args.scan
{{page_of_tasks}}
