// What find_suspects.cypher found, each with its task's ref. Neo4j gives a deleted element's id to
// another, so the kind and the project are checked again.
UNWIND $args.suspects AS suspect
CALL (suspect) {
  MATCH (n) WHERE suspect[0] <> 'edge' AND elementId(n) = suspect[1]
  WITH suspect, n
  WHERE any(label IN labels(n) WHERE toLower(label) = suspect[0])
    AND coalesce(n.project_id, n.scope, n.id) = $args.project_id
  RETURN properties(n) AS stored, coalesce(n.ref, n.task_ref) AS ref
  UNION ALL
  MATCH (source)-[e]->() WHERE suspect[0] = 'edge' AND elementId(e) = suspect[1]
  WITH source, e WHERE e.project_id = $args.project_id
  RETURN properties(e) AS stored, source.ref AS ref
}
RETURN collect(suspect + [stored, ref]) AS suspects
