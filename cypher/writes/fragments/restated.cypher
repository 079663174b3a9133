// From rows of a task `t` and whether it `has_blockers`: stores the states that change, and
// returns those as `changed`, by rank.
WITH t, has_blockers WHERE has_blockers <> t.has_blockers
WITH t, has_blockers, t.state AS before, CASE
  WHEN has_blockers AND t.status IN ['DRAFT', 'PLANNED'] THEN 'BLOCKED'
  ELSE t.unblocked_state END AS after
SET t.has_blockers = has_blockers, t.state = after, t.stamp = $args.stamp
WITH [t.rank, t.id, has_blockers, before, after, t.ref, t.title] AS row ORDER BY row[0]
RETURN collect(row) AS changed
