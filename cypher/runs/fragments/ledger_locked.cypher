// Takes the lock on the runs of the project `of`, which is not the project's own. Binds the `ledger`.
MERGE (ledger:RunLedger {project_id: {{of}}})
SET ledger.lock = true
WITH ledger
REMOVE ledger.lock
WITH ledger
