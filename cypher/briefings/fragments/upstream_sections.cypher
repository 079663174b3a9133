// The prerequisites of `t` for two hops, its blockers, its answers and the abandoned tasks. Hop 3
// tells whether the graph goes on, and has the notes of edges that lead back into the list.
WITH t WHERE t.status IN $args.upstream_statuses
CALL (t) { {{step_up of=[t] hop=1 rows=first as=near}} }
CALL (near) { {{step_up of=near hop=2 rows=second as=far}} }
CALL (far) { {{step_up of=far hop=3 rows=third as=further}} }
UNWIND first + second + third + [(t)-[e:RELATES_TO]-(d:Cancelled) | {d: d, e: e, hop: 1}] AS row
WITH row.d AS d, row.hop AS hop, row.e AS way
// The note of an inherited prerequisite is on the edge of the ancestor whose start this is.
WITH d, hop, CASE WHEN way:INHERITS THEN head(COLLECT {
  MATCH (ancestor:Task {id: startNode(way).id})-[e:DEPENDS_ON]->(d)
  USING INDEX SEEK ancestor:Task(id)
  RETURN e
}) ELSE way END AS e
// A cancelled task past hop 2 is not part of the walk, so its notes are not shown.
WITH d, min(hop) AS hop, collect(CASE
  WHEN hop = 3 AND startNode(e):Cancelled THEN null WHEN {{has_note of=e}} THEN e END) AS edges
WITH d, hop, edges, CASE WHEN hop < 3 THEN d.status END AS status, {{place first=hop}} AS place
UNWIND CASE
  WHEN hop = 3 THEN CASE WHEN NOT d:Cancelled THEN ['further'] END
  WHEN hop = 1 AND $args.answers AND status IN ['DONE', 'CANCELLED'] AND d.kind = 'QUESTION'
    AND EXISTS { (t)-[:DEPENDS_ON]->(d) } THEN ['answers']
  WHEN status = 'CANCELLED' THEN ['abandoned']
  // In the order that reads the fewest properties.
  ELSE [CASE
    WHEN edges <> [] OR status = 'DONE' AND d.execution_record <> '' THEN 'prerequisites'
    WHEN d.decision_ids <> [] OR d.kind = 'QUESTION' OR status = 'DONE' AND (
      hop = 1 AND d.description <> '' OR d.files <> []
      OR coalesce(d.pr_url, d.branch, d.commit, d.approval_note) IS NOT NULL
      OR d.parent_number = t.number AND false IN d.criterion_checks
    ) THEN 'prerequisites' ELSE 'bare_prerequisites' END
  ] + CASE WHEN hop = 1 AND status <> 'DONE' THEN ['blockers'] ELSE [] END
  END AS list
RETURN list, d, hop, CASE WHEN list = 'blockers' THEN [] ELSE edges END AS edges,
       CASE WHEN list = 'answers' THEN -place ELSE place END AS place
