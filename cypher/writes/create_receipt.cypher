// Spends an idempotency key, in the transaction of the write that it guards.
CREATE (r:Receipt)
SET r = $args.receipt
