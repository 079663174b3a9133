// Deletes a project at once as far as anyone can tell. Its contents are purged in batches.
MATCH (p:Project {id: $args.id})
USING INDEX SEEK p:Project(id)
REMOVE p:Project
SET p = {id: p.id, hidden_at: 0}
