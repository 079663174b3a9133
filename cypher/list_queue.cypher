// A page of the tasks in one state, by priority and then number, straight from the index.
MATCH (t:Task {project_id: $args.project_id, state: $args.state})
USING INDEX SEEK t:Task(project_id, state, rank)
WHERE t.rank > $args.after
WITH t, t.rank AS rank ORDER BY t.project_id, t.state, t.rank LIMIT $args.limit
RETURN collect([rank, [field IN $args.fields | t[field]]]) AS tasks
