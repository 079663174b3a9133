// What a project keeps about all its runs, without their lock.
MATCH (ledger:RunLedger {project_id: $args.project_id})
USING INDEX SEEK ledger:RunLedger(project_id)
RETURN properties(ledger) AS ledger
