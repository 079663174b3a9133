// A page of the tasks that pass a filter, by number. It reads from `start` and stops after
// `scan` matches, so only a caller who wants the total pays for the whole project.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, number)
WHERE t.number > $args.start
  AND ($args.status IS NULL OR t.status IN $args.status)
  AND ($args.state IS NULL OR t.state IN $args.state)
  AND ($args.priority IS NULL OR t.priority IN $args.priority)
  AND ($args.tags IS NULL OR all(tag IN $args.tags WHERE tag IN t.tags))
  AND ($args.category IS NULL OR t.category = $args.category)
  AND ($args.assignee IS NULL OR $args.assignee IN t.assignees)
  AND ($args.external_id IS NULL OR t.external_id = $args.external_id)
  AND ($args.stale IS NULL OR $args.stale =
    (t.status IN ['IN_PROGRESS', 'IN_REVIEW', 'DONE'] AND coalesce(t.disturbed, 0) > t.baseline))
WITH t, t.number AS key ORDER BY t.project_id, t.number LIMIT $args.scan
WITH collect([key, t]) AS found
RETURN size(found) AS total,
       [row IN [row IN found WHERE row[0] > $args.after][..$args.limit] |
        [row[0], [field IN $args.fields | row[1][field]]]] AS tasks
