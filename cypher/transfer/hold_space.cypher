// Opens each batch of an import or a purge: locks the hidden project, and shows that its owner
// is alive. No row when another has taken it over.
MATCH (s:Space {id: $args.id})
USING INDEX SEEK s:Space(id)
SET s.lock = true
WITH s
REMOVE s.lock
WITH s
WHERE s.owner = $args.owner
SET s.hidden_at = timestamp()
RETURN s.id AS id
