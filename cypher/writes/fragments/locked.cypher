// Takes the lock. Binds the project `p`, the `tasks` named, any earlier `receipt`, and the time `now`.
{{project_locked}}
CALL (p) {
  UNWIND $args.task_keys AS key
  MATCH (t:Task)
  USING INDEX SEEK t:Task(id)
  USING INDEX SEEK t:Task(ref)
  WHERE t.id = key OR t.ref = key
  WITH p, t
  WHERE t.project_id = p.id OR EXISTS { (:Project {id: t.project_id}) }
  WITH properties(t) AS stored
  RETURN collect([field IN $args.fields | stored[field]]) AS tasks
}
CALL (p) {
  MATCH (r:Receipt {key: $args.receipt_key})
  USING INDEX SEEK r:Receipt(key)
  WHERE r.scope = p.id AND r.expires_at > timestamp()
  // A restore may have taken the project back to before that write.
  WITH p, r WHERE r.revision IS NULL OR EXISTS {
    MATCH (e:Event {project_id: p.id, revision: r.revision})
    USING INDEX SEEK e:Event(project_id, revision)
    WHERE e.at = r.at
  }
  RETURN head(collect(properties(r))) AS receipt
}
WITH p, tasks, receipt, datetime.realtime().epochMillis AS now
