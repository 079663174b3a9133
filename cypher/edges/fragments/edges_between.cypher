// The `edges` that match rows of a `source`, a `target` and an `edge_type`. RELATES_TO matches in
// either direction. With both ends bound first, the search starts from whichever has fewer edges.
CALL (source, target) { MATCH (source)-[e:DEPENDS_ON|RELATES_TO]-(target) RETURN e }
WITH edge_type, source, e
WHERE type(e) = edge_type AND (edge_type = 'RELATES_TO' OR startNode(e) = source)
RETURN collect({{edge_row of=e}}) AS edges
