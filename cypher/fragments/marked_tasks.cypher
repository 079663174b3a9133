// More ways for search_tasks to find few tasks: those updated since, landed, out of attempts or
// with an unchecked criterion. A way that is not asked for seeks null, and finds nothing.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, updated_order)
WHERE t.updated_order <= $args.by_update
RETURN t, 0 AS place
UNION ALL
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, landed_at)
WHERE t.landed_at >= $args.by_landing
RETURN t, 0 AS place
UNION ALL
MATCH (t:Task {project_id: $args.project_id, out_of_attempts: $args.by_out_of_attempts})
USING INDEX SEEK t:Task(project_id, out_of_attempts)
RETURN t, 0 AS place
UNION ALL
MATCH (t:Task {project_id: $args.project_id, has_unchecked_criteria: $args.by_unchecked_criteria})
USING INDEX SEEK t:Task(project_id, has_unchecked_criteria)
RETURN t, 0 AS place
