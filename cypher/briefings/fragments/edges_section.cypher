// The edges of `t` itself: with $args.dependencies all of them, and otherwise those that relate.
WITH t WHERE $args.dependencies
MATCH (t)-[e:DEPENDS_ON]-(d)
WITH d, e, CASE WHEN startNode(e) = t THEN 1 ELSE 2 END AS direction
RETURN 'edges' AS list, d, 1 AS hop, [e] AS edges, {{place first=direction number=d.number}} AS place
UNION ALL
WITH t WHERE $args.related
MATCH (t)-[e:RELATES_TO]-(d)
RETURN CASE WHEN $args.dependencies OR {{has_note of=e}} THEN 'edges' ELSE 'bare_edges' END AS list,
       d, 1 AS hop, [e] AS edges, {{place first=3 number=d.number}} AS place
