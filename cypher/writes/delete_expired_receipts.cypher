// A batch of idempotency keys that have had their time.
MATCH (r:Receipt)
USING INDEX SEEK r:Receipt(expires_at)
WHERE r.expires_at < timestamp()
WITH r LIMIT 1000
DELETE r
RETURN count(*) AS deleted
