// The tasks that have landed and are not shipped.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, landed_at)
WHERE t.landed_at IS NOT NULL AND t.shipped_at IS NULL
RETURN collect([field IN $args.fields | t[field]]) AS tasks
