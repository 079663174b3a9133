// All of a project's runs that are running, newest first. Only those have a silent_at.
MATCH (r:Run)
USING INDEX SEEK r:Run(silent_at)
WHERE r.silent_at >= 0 AND r.project_id = $args.project_id
WITH r ORDER BY r.rank
RETURN collect({{run_row of=r}}) AS runs
