// Ends a save: the project with its counters, and the receipt of a keyed write.
MATCH (p:Space {id: $args.project_id})
USING INDEX SEEK p:Space(id)
SET p += $args.project
FOREACH (_ IN CASE WHEN changed <> [] THEN [1] END |
  SET p.ready = p.ready + {{more_in state='READY'}},
      p.blocked = p.blocked + {{more_in state='BLOCKED'}},
      p.waiting = coalesce(p.waiting, 0) + {{more_in state='WAITING'}})
FOREACH (_ IN CASE WHEN $args.receipt IS NOT NULL THEN [1] END |
  CREATE (r:Receipt)
  SET r = $args.receipt, r.now_ready = [row IN changed WHERE row[4] = 'READY' | row[1]][..250])
RETURN changed, undecided
