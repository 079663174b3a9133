// The edges that match each source, target and type; RELATES_TO matches in either direction.
UNWIND $args.pairs AS pair
MATCH (source:Task {id: pair[0]})
USING INDEX SEEK source:Task(id)
MATCH (target:Task {id: pair[1]})
USING INDEX SEEK target:Task(id)
// With both ends bound first, the search starts from whichever has fewer edges.
CALL (source, target) { MATCH (source)-[e:DEPENDS_ON|RELATES_TO]-(target) RETURN e }
WITH pair, source, e
WHERE type(e) = pair[2] AND (pair[2] = 'RELATES_TO' OR startNode(e) = source)
RETURN collect({{edge_row of=e}}) AS edges
