// Pairs of a child's number and its parent's: all the way up from the tasks in `above`, and all the
// way down from those in `below`.
CALL () {
  UNWIND $args.above AS id
  MATCH (t:Task {id: id}) USING INDEX SEEK t:Task(id)
  MATCH (t)<-[:HAS_CHILD*0..]-(kin)
  RETURN kin
  UNION
  UNWIND $args.below AS id
  MATCH (t:Task {id: id}) USING INDEX SEEK t:Task(id)
  MATCH (t)-[:HAS_CHILD*1..]->(kin)
  RETURN kin
}
WITH kin WHERE kin.parent_number IS NOT NULL
RETURN collect([kin.number, kin.parent_number]) AS parents
