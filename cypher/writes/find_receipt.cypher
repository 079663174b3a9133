// The answer that an idempotency key was spent on, for writes that have no project to lock yet.
MATCH (r:Receipt {key: $args.key})
USING INDEX SEEK r:Receipt(key)
WHERE r.scope = $args.scope AND r.expires_at > timestamp()
RETURN properties(r) AS receipt
