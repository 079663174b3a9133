// The projects that have a run which should have reported by now.
MATCH (r:Run)
USING INDEX SEEK r:Run(silent_at)
WHERE r.silent_at < timestamp()
RETURN collect(DISTINCT r.project_id) AS project_ids
