// Makes the caller the one owner of a hidden project, to fill it or to purge it.
// No row when the project is visible, or when it is in use and `idle_since` is given.
MERGE (s:Space {id: $args.id})
ON CREATE SET s.hidden_at = 0
SET s.lock = true
WITH s
REMOVE s.lock
WITH s
WHERE s.hidden_at <= coalesce($args.idle_since, s.hidden_at)
SET s.owner = $args.owner, s.hidden_at = timestamp()
RETURN s.id AS id
