// Removes a hidden project once it is empty.
MATCH (s:Space {id: $args.id})
USING INDEX SEEK s:Space(id)
OPTIONAL MATCH (ledger:RunLedger {project_id: $args.id})
USING INDEX SEEK ledger:RunLedger(project_id)
DELETE s, ledger
