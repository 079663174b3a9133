// Every project, for a migration to go through.
MATCH (p:Project)
USING INDEX SEEK p:Project(id)
WHERE p.id > ''
RETURN collect(p.id) AS ids
