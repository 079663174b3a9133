// Removes an edge.
MATCH (source:Task {id: $args.source_id})
USING INDEX SEEK source:Task(id)
MATCH (source)-[e:DEPENDS_ON|RELATES_TO]->()
WHERE e.id = $args.id
DELETE e
