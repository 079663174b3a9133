// A few tasks of any project, to rehearse a context on.
MATCH (t:Task)
USING INDEX SEEK t:Task(id)
WHERE t.id > ''
WITH t.id AS id LIMIT $args.limit
RETURN collect(id) AS ids
