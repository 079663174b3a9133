// Marks the task `t` stale if `disturbs`, unless it has not started.
FOREACH (_ IN CASE WHEN disturbs AND NOT t.status IN ['DRAFT', 'PLANNED'] THEN [1] END |
  SET t.disturbed = $args.disturbed, t.stamp = $args.stamp)
