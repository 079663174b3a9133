// A page of the tasks that pass a filter, when an index can name the few that might: by their
// words, ref, external id or state. A ref comes first, then title matches, then the rest.
CALL () {
  WITH $args.terms_query AS terms WHERE terms IS NOT NULL
  // The index is updated off the write path; this waits for what has been committed.
  CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()
  CALL db.index.fulltext.queryNodes('task_terms', terms) YIELD node
  RETURN node AS t
  UNION
  MATCH (t:Task {ref: $args.ref}) USING INDEX SEEK t:Task(ref)
  WHERE t.project_id = $args.project_id
  RETURN t
  UNION
  MATCH (t:Task {project_id: $args.project_id, external_id: $args.by_external_id})
  USING INDEX SEEK t:Task(project_id, external_id)
  RETURN t
  UNION
  UNWIND $args.by_states AS state
  MATCH (t:Task {project_id: $args.project_id, state: state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  RETURN t
}
WITH t
WHERE ($args.status IS NULL OR t.status IN $args.status)
  AND ($args.state IS NULL OR t.state IN $args.state)
  AND ($args.priority IS NULL OR t.priority IN $args.priority)
  AND ($args.tags IS NULL OR all(tag IN $args.tags WHERE tag IN t.tags))
  AND ($args.category IS NULL OR t.category = $args.category)
  AND ($args.assignee IS NULL OR $args.assignee IN t.assignees)
  AND ($args.external_id IS NULL OR t.external_id = $args.external_id)
  AND ($args.stale IS NULL OR $args.stale =
    (t.status IN ['IN_PROGRESS', 'IN_REVIEW', 'DONE'] AND coalesce(t.disturbed, 0) > t.baseline))
WITH t, t.title_terms AS title
WITH t, t.number + 4294967296 * CASE
  WHEN $args.ref IS NOT NULL AND t.ref = $args.ref THEN 0
  WHEN all(term IN $args.terms WHERE title CONTAINS term) THEN 1
  WHEN any(term IN $args.terms WHERE title CONTAINS term) THEN 2
  ELSE 3 END AS key
ORDER BY key
WITH collect([key, t]) AS found
RETURN size(found) AS total,
       [row IN [row IN found WHERE row[0] > $args.after][..$args.limit] |
        [row[0], [field IN $args.fields | row[1][field]]]] AS tasks
