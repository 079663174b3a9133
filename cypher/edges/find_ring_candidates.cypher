// For a plan or a move: all that waits for what, upstream of the stored tasks that it points at and
// of what its parents' children will inherit. A ring that it closes is made of these and its own.
CALL () {
  UNWIND $args.target_ids AS id
  MATCH (target:Task {id: id}) USING INDEX SEEK target:Task(id)
  RETURN target, null AS inherited
  UNION ALL
  UNWIND $args.parent_ids AS id
  MATCH (parent:Task {id: id}) USING INDEX SEEK parent:Task(id)
  MATCH (parent)-[:DEPENDS_ON|INHERITS]->(target)
  RETURN target, [-parent.number, target.number] AS inherited
}
WITH collect(DISTINCT target) AS targets, collect(inherited) AS inherited
// A walk prunes only within one start, so the targets are joined to a short-lived node.
CREATE (root)
FOREACH (target IN targets | CREATE (root)-[:INHERITS]->(target))
WITH root, inherited
CALL (root) {
  MATCH (root)-[:{{needs}}*1..]->(task)
  WITH DISTINCT task
  MATCH (task)-[:{{needs}}]->(prerequisite)
  RETURN collect([task.number, prerequisite.number]) AS upstream
}
DETACH DELETE root
RETURN inherited + upstream AS arcs
