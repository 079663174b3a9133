// The first external id of the project `p` in this `order`, in a list that is empty if it has none.
MATCH (known:Task {project_id: p.id})
USING INDEX SEEK known:Task(project_id, external_id)
WHERE known.external_id IS NOT NULL
WITH known ORDER BY known.project_id {{order}}, known.external_id {{order}} LIMIT 1
RETURN collect(known.external_id) AS {{as}}
