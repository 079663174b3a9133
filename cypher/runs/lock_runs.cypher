// The first statement of every change to a project's runs. Reads the runs and the tasks named.
{{ledger_locked of=$args.project_id}}
CALL (ledger) {
  UNWIND $args.ids AS id
  MATCH (r:Run {id: id})
  USING INDEX SEEK r:Run(id)
  RETURN collect({{run_row of=r}}) AS runs
}
CALL (ledger) {
  UNWIND $args.task_keys AS key
  MATCH (t:Task)
  USING INDEX SEEK t:Task(id)
  USING INDEX SEEK t:Task(ref)
  WHERE t.id = key OR t.ref = key
  WITH ledger, key, t WHERE t.project_id = ledger.project_id
  RETURN collect([key, t.ref]) AS refs
}
OPTIONAL MATCH (p:Project {id: ledger.project_id})
USING INDEX SEEK p:Project(id)
RETURN properties(ledger) AS ledger, p IS NOT NULL AS is_visible, runs, refs,
  datetime.realtime().epochMillis AS now
