// The project that an id belongs to. A retried deletion names what is gone; its receipt knows.
CALL () {
  MATCH (p:Project {identifier: $args.identifier}) USING INDEX SEEK p:Project(identifier)
  RETURN p.id AS id
  UNION ALL
  RETURN $args.id AS id
  UNION ALL
  MATCH (t:Task {id: $args.id}) USING INDEX SEEK t:Task(id)
  RETURN t.project_id AS id
  UNION ALL
  MATCH ()-[e:DEPENDS_ON {id: $args.id}]->() USING INDEX SEEK e:DEPENDS_ON(id)
  RETURN e.project_id AS id
  UNION ALL
  MATCH ()-[e:RELATES_TO {id: $args.id}]->() USING INDEX SEEK e:RELATES_TO(id)
  RETURN e.project_id AS id
  UNION ALL
  MATCH (r:Receipt {key: $args.receipt_key}) USING INDEX SEEK r:Receipt(key)
  WHERE r.fingerprint = $args.fingerprint
  RETURN r.scope AS id
}
MATCH (p:Project {id: id})
USING INDEX SEEK p:Project(id)
RETURN p.id AS id, p.identifier AS identifier
LIMIT 1
