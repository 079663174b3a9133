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
// Task.outline in model/records.py says what that holds.
WITH d, hop, edges, CASE WHEN hop < 3 THEN d.outline END AS outline
WITH d, hop, edges, {{place first=hop number=outline[0]}} AS place,
     outline[1] = 1 AS is_done, outline[2] = 1 AS is_question, hop <= outline[3] AS tells
UNWIND CASE
  WHEN hop = 3 THEN CASE WHEN NOT d:Cancelled THEN ['further'] END
  WHEN is_question AND hop = 1 AND $args.answers AND (is_done OR d:Cancelled)
    AND EXISTS { (t)-[:DEPENDS_ON]->(d) } THEN ['answers']
  WHEN d:Cancelled THEN ['abandoned']
  ELSE [CASE
    WHEN tells OR edges <> [] THEN 'prerequisites'
    WHEN NOT (is_done AND t.child_count > 0) THEN 'bare_prerequisites'
    WHEN d.parent_number = t.number AND d.has_unchecked_criteria THEN 'prerequisites'
    ELSE 'bare_prerequisites' END
  ] + CASE WHEN hop = 1 AND NOT is_done THEN ['blockers'] ELSE [] END
  END AS list
RETURN list, d, hop, CASE WHEN list = 'blockers' THEN [] ELSE edges END AS edges,
       CASE WHEN list = 'answers' THEN -place ELSE place END AS place
