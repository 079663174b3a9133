// Joins each of `children` to the parent that it names. Then gives the start of each of `parents`
// all that the parent waits for, but for its children. model/epics.py says what a start is for.
CALL () {
  UNWIND $args.children AS id
  MATCH (child:Task {id: id})
  USING INDEX SEEK child:Task(id)
  CALL (child) { MATCH (child)<-[link:HAS_CHILD]-() DELETE link }
  CALL (child) { MATCH (child)-[link:INHERITS]->() DELETE link }
  MATCH (parent:Task {project_id: child.project_id, number: child.parent_number})
  USING INDEX SEEK parent:Task(project_id, number)
  MERGE (start:Start {id: parent.id})
  ON CREATE SET start.number = -parent.number
  CREATE (parent)-[:HAS_CHILD]->(child)-[:INHERITS]->(start)
}
CALL () {
  UNWIND $args.parents AS id
  MATCH (parent:Task {id: id})
  USING INDEX SEEK parent:Task(id)
  MATCH (start:Start {id: id})
  USING INDEX SEEK start:Start(id)
  SET parent.child_count = COUNT { (parent)-[:HAS_CHILD]->() }
  WITH parent, start
  CALL (start) { MATCH (start)-[link:INHERITS]->() DELETE link }
  WITH parent, start WHERE parent.child_count > 0
  MATCH (parent)-[:DEPENDS_ON|INHERITS]->(target)
  CREATE (start)-[:INHERITS]->(target)
}
