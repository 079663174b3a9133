// The prerequisites of `t` for two hops, its blockers, its answers and the abandoned tasks. Hop 3
// tells whether the graph goes on, and has the notes of edges that lead back into the list.
WITH t WHERE t.status IN $args.upstream_statuses
CALL (t) { {{step_up of=[t] hop=1 rows=first as=near}} }
CALL (near) { {{step_up of=near hop=2 rows=second as=far}} }
CALL (far) { {{step_up of=far hop=3 rows=third as=further}} }
UNWIND first + second + third + [(t)-[e:RELATES_TO]-(d:Cancelled) | {d: d, e: e, hop: 1}] AS row
// There may be thousands of rows, and few have a note, so each step does little to the rest.
WITH row.d AS d, min(row.hop) AS hop,
     collect(CASE WHEN type(row.e) = 'INHERITS' OR {{has_note of=row.e}} THEN row END) AS ways
// Task.outline in model/records.py says what that holds.
WITH d, hop, CASE WHEN hop < 3 THEN d.outline END AS outline, CASE WHEN size(ways) = 0 THEN [] ELSE
  [e IN [way IN ways | CASE
    // The note of an inherited prerequisite is on the edge of the ancestor whose start this is.
    WHEN type(way.e) = 'INHERITS' THEN head(COLLECT {
      MATCH (ancestor:Task {id: startNode(way.e).id})-[e:DEPENDS_ON]->(d)
      USING INDEX SEEK ancestor:Task(id)
      WHERE NOT (way.hop = 3 AND ancestor:Cancelled)
      RETURN e
    })
    // A cancelled task past hop 2 is not part of the walk, so its notes are not shown.
    WHEN way.hop < 3 OR NOT startNode(way.e):Cancelled THEN way.e END
  ] WHERE {{has_note of=e}}] END AS edges
WITH d, hop, edges, outline, outline[1] = 1 AS is_done
UNWIND CASE
  WHEN hop = 3 THEN CASE WHEN NOT d:Cancelled THEN ['further'] END
  WHEN outline[2] = 1 AND hop = 1 AND $args.answers AND (is_done OR d:Cancelled)
    AND EXISTS { (t)-[:DEPENDS_ON]->(d) } THEN ['answers']
  WHEN d:Cancelled THEN ['abandoned']
  ELSE [CASE
    WHEN hop <= outline[3] OR size(edges) > 0 THEN 'prerequisites'
    WHEN NOT (is_done AND t.child_count > 0) THEN 'bare_prerequisites'
    WHEN d.parent_number = t.number AND d.has_unchecked_criteria THEN 'prerequisites'
    ELSE 'bare_prerequisites' END
  ] + CASE WHEN hop = 1 AND NOT is_done THEN ['blockers'] ELSE [] END
  END AS list
RETURN list, d, hop, edges, {{place first=hop number=outline[0]}} AS place
