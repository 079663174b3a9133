// The prerequisites of `t` for two hops, its blockers and the abandoned tasks. Hop 3 tells whether
// the graph goes on, and has the notes of edges that lead back into the list.
WITH t WHERE t.status IN $args.upstream_statuses
CALL (t) { {{step_up of=[t] hop=1 rows=first as=near}} }
CALL (near) { {{step_up of=near hop=2 rows=second as=far}} }
CALL (far) { {{step_up of=far hop=3 rows=third as=further}} }
WITH first + second + third + [(t)-[e:RELATES_TO]-(d:Cancelled) | {d: d, e: e, hop: 1}] AS rows
CALL (rows) {
  UNWIND [row IN rows WHERE type(row.e) <> 'INHERITS'] AS row
  RETURN row.d AS d, row.hop AS hop, row.e AS e
  UNION ALL
  // The note of an inherited prerequisite is on the edge of the ancestor whose start this is.
  UNWIND [row IN rows WHERE type(row.e) = 'INHERITS'] AS row
  WITH row.d AS d, row.hop AS hop, startNode(row.e).id AS id
  OPTIONAL MATCH (ancestor:Task {id: id})-[e:DEPENDS_ON]->(d)
  USING INDEX SEEK ancestor:Task(id)
  RETURN d, hop, e
}
// A cancelled task past hop 2 is not part of the walk, so its notes are not shown.
WITH d, min(hop) AS hop,
     collect(DISTINCT CASE WHEN hop < 3 OR NOT startNode(e):Cancelled THEN e END) AS edges
WITH d, hop, CASE WHEN hop < 3 THEN [e IN edges WHERE {{has_note of=e}}] ELSE [] END AS edges,
     CASE WHEN hop < 3 THEN d.status END AS status, {{place first=hop}} AS place
UNWIND CASE
  WHEN d:Cancelled THEN CASE WHEN hop < 3 THEN ['abandoned'] END
  WHEN hop = 3 THEN ['further']
  ELSE CASE WHEN hop = 1 AND status <> 'DONE' THEN ['blockers'] ELSE [] END + CASE
    WHEN edges <> [] OR d.decision_ids <> [] OR d.kind = 'QUESTION' OR status = 'DONE' AND (
      d.execution_record <> '' OR d.description <> '' OR d.files <> []
      OR coalesce(d.pr_url, d.branch, d.commit) IS NOT NULL
    ) THEN ['prerequisites'] ELSE ['bare_prerequisites'] END
  END AS list
RETURN list, d, hop, CASE WHEN list = 'blockers' THEN [] ELSE edges END AS edges, place
