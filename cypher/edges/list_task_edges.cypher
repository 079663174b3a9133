// For each task, a page of its edges, oldest first, and how many there are.
UNWIND $args.ids AS id
MATCH (t:Task {id: id})
USING INDEX SEEK t:Task(id)
WITH id, COLLECT {
  MATCH (t)-[e:DEPENDS_ON|RELATES_TO]-()
  WHERE type(e) IN $args.types AND (startNode(e) = t) IN $args.outgoing
  RETURN e ORDER BY e.number
} AS edges
RETURN collect([id, size(edges),
        [e IN [e IN edges WHERE e.number > $args.after][..$args.limit] | {{edge_row of=e}}]]) AS tasks
