// The first statement of every write. Neo4j is read-committed, so the project's lock is taken
// before anything is read: the project, the clock, the tasks named and any earlier answer.
MATCH (p:Project {identifier: $args.identifier})
USING INDEX SEEK p:Project(identifier)
SET p.lock = true
WITH p
REMOVE p.lock
WITH p
// It may have been deleted while we waited.
WHERE p.hidden_at IS NULL
CALL (p) {
  UNWIND $args.task_keys AS key
  MATCH (t:Task)
  USING INDEX SEEK t:Task(id)
  USING INDEX SEEK t:Task(ref)
  WHERE t.id = key OR t.ref = key
  WITH p, key, t
  WHERE t.project_id = p.id OR EXISTS { (:Project {id: t.project_id}) }
  RETURN collect([key, [field IN $args.fields | t[field]]]) AS tasks
}
CALL (p) {
  MATCH (r:Receipt {key: $args.receipt_key})
  USING INDEX SEEK r:Receipt(key)
  WHERE r.scope = p.id AND r.expires_at > timestamp()
  RETURN head(collect([r.fingerprint, r.answer])) AS receipt
}
RETURN [field IN $args.project_fields | p[field]] AS project, tasks, receipt,
       datetime.realtime().epochMillis AS now
