// New edges, already checked under the project's lock. Each row: source, target, type, properties.
UNWIND $args.edges AS edge
MATCH (source:Task {id: edge[0]})
USING INDEX SEEK source:Task(id)
MATCH (target:Task {id: edge[1]})
USING INDEX SEEK target:Task(id)
FOREACH (_ IN CASE WHEN edge[2] = 'DEPENDS_ON' THEN [1] END |
  CREATE (source)-[e:DEPENDS_ON]->(target) SET e = edge[3])
FOREACH (_ IN CASE WHEN edge[2] = 'RELATES_TO' THEN [1] END |
  CREATE (source)-[e:RELATES_TO]->(target) SET e = edge[3])
