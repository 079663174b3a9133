// Would "`source` depends on `target`" close a ring? It would if the target already reaches the
// source or a child of it, at any length and whatever the statuses. Returns the shortest such way.
CALL (source) {
  RETURN source AS end
  UNION ALL
  MATCH (end:Start {id: source.id}) USING INDEX SEEK end:Start(id) RETURN end
}
MATCH path = shortestPath((target)-[:{{needs}}*]->(end))
WITH path ORDER BY length(path) LIMIT 1
RETURN head(collect([task IN nodes(path) | task.number])) AS way_back
