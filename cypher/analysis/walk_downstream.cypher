// Everything downstream of some tasks, at any depth. DISTINCT makes the walk visit each task once,
// however many paths lead to it. Returns how many are not transparent, and for the first that were
// met: number, whether transparent, dependents.
UNWIND $args.ids AS id
MATCH (start:Task {id: id})
USING INDEX SEEK start:Task(id)
MATCH (start)<-[:{{needs}}*0..]-(t)
WITH DISTINCT t
WITH collect(t) AS found, count(CASE WHEN NOT t:{{transparent}} THEN 1 END) AS total
RETURN total,
       [t IN found[..$args.limit] |
        [t.number, t:{{transparent}}, [(t)<-[:{{needs}}]-(other) | other.number]]] AS tasks
