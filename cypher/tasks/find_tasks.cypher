// Tasks of visible projects, by id or ref.
UNWIND $args.keys AS key
MATCH (t:Task)
USING INDEX SEEK t:Task(id)
USING INDEX SEEK t:Task(ref)
WHERE t.id = key OR t.ref = key
MATCH (p:Project {id: t.project_id})
USING INDEX SEEK p:Project(id)
RETURN collect([key, [field IN $args.fields | t[field]]]) AS tasks
