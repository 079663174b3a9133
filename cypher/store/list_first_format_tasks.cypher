// The next tasks that are still in format 1, whole.
MATCH (t:Task)
USING INDEX SEEK t:Task(id)
WHERE t.id > $args.after AND t.status_since IS NULL
WITH t ORDER BY t.id LIMIT $args.limit
{{within_characters}}
RETURN [t IN batch | properties(t)] AS tasks
