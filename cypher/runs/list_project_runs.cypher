// A page of a project's runs, newest first, and how many there are.
CALL () {
  MATCH (r:Run {project_id: $args.project_id})
  USING INDEX SEEK r:Run(project_id, rank)
  WHERE r.rank > -$args.before
  WITH r ORDER BY r.project_id, r.rank LIMIT $args.limit
  RETURN collect({{run_row of=r}}) AS runs
}
OPTIONAL MATCH (ledger:RunLedger {project_id: $args.project_id})
USING INDEX SEEK ledger:RunLedger(project_id)
RETURN runs, coalesce(ledger.run_count, 0) AS total
