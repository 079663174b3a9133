// Stores what was changed under the lock of lock_runs.cypher.
CALL () {
  UNWIND $args.new_runs AS run
  CREATE (r:Run) SET r = run, r.rank = -run.number
}
CALL () {
  UNWIND $args.changed_runs AS run
  MATCH (r:Run {id: run.id})
  USING INDEX SEEK r:Run(id)
  SET r += run.changes
  WITH r, run WHERE run.more_log IS NOT NULL
  SET r.log_tail = coalesce(r.log_tail, '') + run.more_log
}
CALL () {
  UNWIND $args.deleted_runs AS id
  MATCH (r:Run {id: id})
  USING INDEX SEEK r:Run(id)
  DELETE r
}
CALL () {
  // Each row: key, value. A null value removes it.
  UNWIND $args.totals AS row
  OPTIONAL MATCH (t:RunTotal {project_id: $args.project_id, key: row[0]})
  USING INDEX SEEK t:RunTotal(project_id, key)
  FOREACH (_ IN CASE WHEN t IS NULL AND row[1] IS NOT NULL THEN [1] END |
    CREATE (:RunTotal {project_id: $args.project_id, key: row[0], value: row[1]}))
  SET t.value = row[1]
  WITH t, row WHERE row[1] IS NULL
  DELETE t
}
MATCH (ledger:RunLedger {project_id: $args.project_id})
USING INDEX SEEK ledger:RunLedger(project_id)
SET ledger += $args.ledger
