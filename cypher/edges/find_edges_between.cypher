// The edges that match each source, target and type.
UNWIND $args.pairs AS pair
MATCH (source:Task {id: pair[0]})
USING INDEX SEEK source:Task(id)
MATCH (target:Task {id: pair[1]})
USING INDEX SEEK target:Task(id)
WITH source, target, pair[2] AS edge_type
{{edges_between}}
