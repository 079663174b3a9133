// The dependents of `t` for two hops, but for its ancestors, which have a section of their own.
WITH t, ancestors WHERE $args.downstream
CALL (t) { {{step_down of=[t] hop=1 rows=first as=near}} }
CALL (near) { {{step_down of=near hop=2 rows=second as=far}} }
UNWIND [row IN first + second WHERE NOT row.d IN ancestors] AS row
WITH row.d AS d, min(row.hop) AS hop, collect(DISTINCT row.e) AS edges
WITH d, hop, [e IN edges WHERE {{has_note of=e}}] AS edges
RETURN CASE
  WHEN edges <> [] OR $args.specs AND hop = 1 AND (d.description <> '' OR d.criterion_ids <> [])
  THEN 'dependents' ELSE 'bare_dependents' END AS list, d, hop, edges, {{place first=hop number=d.number}} AS place
