// The projects that have tasks whose stored words are out of date.
MATCH (p:Project)
USING INDEX p:Project(identifier)
WHERE p.identifier IS NOT NULL AND p.has_unindexed
RETURN collect(p.identifier) AS identifiers
