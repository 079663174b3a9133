// Rewrites what read_suspects.cypher has just read. Each row: kind, element id, changes.
UNWIND $args.found AS found
CALL (found) {
  MATCH (n) WHERE found[0] <> 'edge' AND elementId(n) = found[1]
  SET n += found[2]
  WITH n WHERE n:Task
  SET n.stamp = $args.stamp
}
CALL (found) {
  MATCH (source)-[e]->() WHERE found[0] = 'edge' AND elementId(e) = found[1]
  SET e += found[2], source.stamp = $args.stamp
}
