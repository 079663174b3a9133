// Binds the project `p`. Neo4j is read-committed, so its lock is taken before anything is read.
MATCH (p:Project {identifier: $args.identifier})
USING INDEX SEEK p:Project(identifier)
SET p.lock = true
WITH p
REMOVE p.lock
WITH p
// It may have been deleted while we waited.
WHERE p.hidden_at IS NULL
