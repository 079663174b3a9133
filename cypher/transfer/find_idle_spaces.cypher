// Hidden projects that nobody is working on: deleted ones, and imports that died.
MATCH (s:Space)
USING INDEX SEEK s:Space(hidden_at)
WHERE s.hidden_at <= $args.idle_since
RETURN collect(s.id) AS ids
