// From rows of a task `t`, binds `batch` to the first of them: at least one, and about so many
// characters.
WITH collect(t) AS tasks
WITH tasks, tasks[..reduce(sum = [0, 0], t IN tasks | CASE WHEN sum[1] > $args.characters THEN sum
  ELSE [sum[0] + 1, sum[1] + size(t.description) + size(coalesce(t.implementation_plan, ''))
                           + size(coalesce(t.execution_record, ''))] END)[0]] AS batch
