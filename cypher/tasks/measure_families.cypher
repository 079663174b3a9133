// How many levels are above each of `parent_ids`, and how many are below each of `child_ids`.
CALL () {
  UNWIND $args.parent_ids AS id
  MATCH (t:Task {id: id}) USING INDEX SEEK t:Task(id)
  CALL (t) { {{ancestors of=t as=ancestor}} RETURN count(ancestor) AS levels }
  RETURN collect([t.number, levels]) AS above
}
CALL () {
  UNWIND $args.child_ids AS id
  MATCH (t:Task {id: id}) USING INDEX SEEK t:Task(id)
  MATCH path = (t)-[:HAS_CHILD*1..]->(descendant)
  WITH t, descendant, min(length(path)) AS distance
  WITH t, max(distance) AS levels
  RETURN collect([t.number, levels]) AS below
}
RETURN above, below
