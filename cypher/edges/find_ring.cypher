// Would "source depends on target" close a ring? It would if the target already reaches the source
// or a child of it, at any length and whatever the statuses. Runs before the write, under the
// project's lock, and returns the shortest way back.
MATCH (target:Task {id: $args.target_id})
USING INDEX SEEK target:Task(id)
CALL () {
  MATCH (source:Task {id: $args.source_id}) USING INDEX SEEK source:Task(id) RETURN source
  UNION ALL
  MATCH (source:Start {id: $args.source_id}) USING INDEX SEEK source:Start(id) RETURN source
}
MATCH path = shortestPath((target)-[:{{needs}}*]->(source))
RETURN [task IN nodes(path) | task.number] AS numbers ORDER BY length(path) LIMIT 1
