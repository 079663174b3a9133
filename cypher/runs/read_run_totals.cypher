// Totals of a project's runs: a task's by its ref, and a span of time's by its key.
UNWIND $args.keys AS key
MATCH (t:RunTotal {project_id: $args.project_id, key: key})
USING INDEX SEEK t:RunTotal(project_id, key)
RETURN collect([key, t.value]) AS totals
