// A row for each project that has tasks whose notBefore has come, with some of those.
MATCH (t:Task)
USING INDEX SEEK t:Task(held_until)
WHERE t.held_until <= timestamp()
MATCH (p:Project {id: t.project_id})
USING INDEX SEEK p:Project(id)
WITH p, t LIMIT $args.limit
RETURN p.identifier AS identifier, collect(t.id) AS ids
