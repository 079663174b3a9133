// The identifiers in use that start with a stem.
MATCH (p:Project)
USING INDEX SEEK p:Project(identifier)
WHERE p.identifier STARTS WITH $args.stem
RETURN collect(p.identifier) AS identifiers
