// For a plan: every dependency upstream of the existing tasks that it points at. A ring that the
// plan closes is made of these and the plan's own edges.
UNWIND $args.target_ids AS id
MATCH (target:Task {id: id})
USING INDEX SEEK target:Task(id)
MATCH (target)-[:DEPENDS_ON*0..]->(task)
WITH DISTINCT task
MATCH (task)-[:DEPENDS_ON]->(prerequisite)
RETURN collect([task.ref, prerequisite.ref]) AS dependencies
