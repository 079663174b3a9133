// The next of a project's runs that changed after a place in its sequence, in that order.
MATCH (r:Run {project_id: $args.project_id})
USING INDEX SEEK r:Run(project_id, sequence)
WHERE r.sequence > $args.after
WITH r ORDER BY r.project_id, r.sequence LIMIT $args.limit
RETURN collect({{run_row of=r}}) AS runs
