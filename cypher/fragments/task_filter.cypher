// Whether the task `t` passes every condition of a filter that is given.
($args.status IS NULL OR t.status IN $args.status)
AND ($args.state IS NULL OR t.state IN $args.state)
AND ($args.priority IS NULL OR t.priority IN $args.priority)
AND ($args.kind IS NULL OR t.kind = $args.kind)
AND ($args.tags IS NULL OR all(tag IN $args.tags WHERE tag IN t.tags))
AND ($args.category IS NULL OR t.category = $args.category)
AND ($args.assignee IS NULL OR $args.assignee IN t.assignees)
AND ($args.worker IS NULL OR $args.worker IN [t.worker, t.claim_worker])
AND ($args.external_id IS NULL OR t.external_id = $args.external_id)
AND ($args.parent_number IS NULL OR t.parent_number = $args.parent_number)
AND ($args.top_level IS NULL OR $args.top_level = (t.parent_number IS NULL))
AND ($args.stale IS NULL OR $args.stale =
  (t.status IN ['IN_PROGRESS', 'IN_REVIEW', 'DONE'] AND coalesce(t.disturbed, 0) > t.baseline))
