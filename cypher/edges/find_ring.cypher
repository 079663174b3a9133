// Would "source depends on target" close a ring? It would if the target already reaches the
// source, at any length and whatever the statuses. Runs before the write, under the project's
// lock, and returns the shortest way back.
MATCH (source:Task {id: $args.source_id})
USING INDEX SEEK source:Task(id)
MATCH (target:Task {id: $args.target_id})
USING INDEX SEEK target:Task(id)
MATCH path = shortestPath((target)-[:DEPENDS_ON*]->(source))
RETURN [task IN nodes(path) | task.ref] AS refs
