// Takes the lock, and reads a batch of the tasks whose stored words are out of date.
{{project_locked}}
{{unindexed}}
WITH t LIMIT $args.limit
{{within_characters}}
RETURN [t IN batch | [field IN $args.fields | t[field]]] AS rows,
       size(tasks) = $args.limit OR size(batch) < size(tasks) AS has_more
