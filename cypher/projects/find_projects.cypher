// Projects by id or identifier.
UNWIND $args.keys AS key
MATCH (p:Project)
USING INDEX SEEK p:Project(id)
USING INDEX SEEK p:Project(identifier)
WHERE p.id = key OR p.identifier = key
RETURN collect([key, [field IN $args.fields | p[field]]]) AS projects
