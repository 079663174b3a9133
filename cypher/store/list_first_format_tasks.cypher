// The next tasks that are still in format 1, whole: at least one, and about so many characters.
MATCH (t:Task)
USING INDEX SEEK t:Task(id)
WHERE t.id > $args.after AND t.status_since IS NULL
WITH t ORDER BY t.id LIMIT $args.limit
WITH collect(t) AS tasks
WITH tasks, reduce(sum = [0, 0], t IN tasks | CASE WHEN sum[1] > $args.characters THEN sum
  ELSE [sum[0] + 1, sum[1] + size(t.description) + size(coalesce(t.implementation_plan, ''))
                           + size(coalesce(t.execution_record, ''))] END)[0] AS count
RETURN [t IN tasks[..count] | properties(t)] AS tasks
