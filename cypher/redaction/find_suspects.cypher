// Whatever of a project holds a trace of a secret, and its size. It looks at the project itself, and
// in four ranges, each from just after its first value: tasks by number and by stamp, with the
// edges that start at them; events, with the edges that they tell of; and receipts by expiry.
CALL () {
  MATCH (p:Project {id: $args.project_id})
  USING INDEX SEEK p:Project(id)
  RETURN 'project' AS kind, p AS n
  UNION ALL
  MATCH (t:Task {project_id: $args.project_id})
  USING INDEX SEEK t:Task(project_id, number)
  WHERE $args.numbers[0] < t.number <= $args.numbers[1]
  RETURN 'task' AS kind, t AS n
  UNION ALL
  MATCH (t:Task {project_id: $args.project_id})
  USING INDEX SEEK t:Task(project_id, stamp)
  WHERE $args.stamps[0] < t.stamp <= $args.stamps[1]
  RETURN 'task' AS kind, t AS n
  UNION ALL
  MATCH (e:Event {project_id: $args.project_id})
  USING INDEX SEEK e:Event(project_id, revision)
  WHERE $args.revisions[0] < e.revision <= $args.revisions[1]
  RETURN 'event' AS kind, e AS n
  UNION ALL
  MATCH (r:Receipt)
  USING INDEX SEEK r:Receipt(expires_at)
  WHERE $args.expiries[0] < r.expires_at <= $args.expiries[1] AND r.scope = $args.project_id
  RETURN 'receipt' AS kind, r AS n
}
CALL (kind, n) {
  RETURN kind AS place, elementId(n) AS id, properties(n) AS stored
  UNION ALL
  MATCH (n)-[e:DEPENDS_ON|RELATES_TO]->()
  RETURN 'edge' AS place, elementId(e) AS id, {note: e.note} AS stored
  UNION ALL
  MATCH ()-[e:DEPENDS_ON {id: n.edge_id}]->()
  USING INDEX SEEK e:DEPENDS_ON(id)
  RETURN 'edge' AS place, elementId(e) AS id, {note: e.note} AS stored
  UNION ALL
  MATCH ()-[e:RELATES_TO {id: n.edge_id}]->()
  USING INDEX SEEK e:RELATES_TO(id)
  RETURN 'edge' AS place, elementId(e) AS id, {note: e.note} AS stored
}
WITH place, id, reduce(texts = [], key IN keys(stored) |
  CASE WHEN stored[key] IS :: STRING | LIST<STRING> THEN texts + stored[key] ELSE texts END) AS texts
WHERE any(text IN texts WHERE any(lowered IN [toLower(text)] WHERE
  any(trace IN $args.traces WHERE lowered CONTAINS trace)))
RETURN collect([place, id, reduce(total = 0, text IN texts | total + size(text))]) AS suspects
