// Corrects the receipt that this write has just left.
MATCH (r:Receipt {key: $args.receipt.key})
USING INDEX SEEK r:Receipt(key)
WHERE r.scope = $args.receipt.scope AND r.at = $args.receipt.at
SET r = $args.receipt, r.now_ready = $args.now_ready
