// Binds `t` to the project's tasks in the state `is`, from an index that holds them by rank.
MATCH (t:Task {project_id: $args.project_id, state: {{is}} })
USING INDEX SEEK t:Task(project_id, state, rank)
WHERE t.rank > 0
