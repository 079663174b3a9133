// Everything downstream of some tasks, at any depth. DISTINCT makes the walk visit each task once,
// however many paths lead to it. Each row: number, whether cancelled, its dependents.
UNWIND $args.ids AS id
MATCH (start:Task {id: id})
USING INDEX SEEK start:Task(id)
MATCH (start)<-[:DEPENDS_ON*0..]-(t)
WITH DISTINCT t
RETURN collect([t.number, t:Cancelled, [(t)<-[:DEPENDS_ON]-(other) | other.number]]) AS tasks
