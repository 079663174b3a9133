// Everything upstream of some tasks, at any depth. DISTINCT makes the walk visit each task once,
// however many paths lead to it. Returns how many are not cancelled, and for the first that were
// met: number, whether cancelled, prerequisites.
UNWIND $args.ids AS id
MATCH (start:Task {id: id})
USING INDEX SEEK start:Task(id)
MATCH (start)-[:DEPENDS_ON*0..]->(t)
WITH DISTINCT t
WITH collect(t) AS found, count(CASE WHEN NOT t:Cancelled THEN 1 END) AS total
RETURN total,
       [t IN found[..$args.limit] |
        [t.number, t:Cancelled, [(t)-[:DEPENDS_ON]->(other) | other.number]]] AS tasks
