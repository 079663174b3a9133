// A page of the tasks that pass a filter, when an index can name the few that might: by their
// words, ref, external id, parent or state. Each way of finding a task gives it a place.
CALL () {
  MATCH (t:Task {ref: $args.by_ref.key}) USING INDEX SEEK t:Task(ref)
  WHERE t.project_id = $args.project_id
  RETURN t, $args.by_ref.place AS place
  UNION ALL
  UNWIND $args.by_external_ids AS wanted
  MATCH (t:Task {project_id: $args.project_id, external_id: wanted.key})
  USING INDEX SEEK t:Task(project_id, external_id)
  RETURN t, wanted.place AS place
  UNION ALL
  MATCH (t:Task {project_id: $args.project_id, parent_number: $args.by_parent})
  USING INDEX SEEK t:Task(project_id, parent_number, number)
  WHERE t.number > 0
  RETURN t, 0 AS place
  UNION ALL
  UNWIND $args.by_states AS state
  {{in_state is=state}}
  RETURN t, 0 AS place
  UNION ALL
  {{marked_tasks}}
  UNION ALL
  // Last, since it can find the most, and a row is copied once for each UNION after its own.
  WITH $args.by_words AS searches WHERE size(searches) > 0
  // The index is updated off the write path; this waits for what has been committed.
  CALL db.index.fulltext.awaitEventuallyConsistentIndexRefresh()
  UNWIND searches AS search
  CALL db.index.fulltext.queryNodes('task_terms', search.query) YIELD node AS t
  WITH search, t, t.title_terms AS title
  WHERE all(word IN search.rest WHERE any(form IN word WHERE t.terms CONTAINS form))
  RETURN t, search.place + CASE
    WHEN title = $args.title_terms AND toLower(trim(t.title)) = toLower($args.text) THEN 0
    WHEN all(word IN search.words WHERE any(form IN word WHERE title CONTAINS form)) THEN 1
    WHEN any(word IN search.words WHERE any(form IN word WHERE title CONTAINS form)) THEN 2
    ELSE 3 END AS place
}
WITH t, min(place) AS place WHERE CASE WHEN $args.is_filtered THEN {{task_filter}} ELSE true END
WITH t, CASE WHEN $args.order IS NULL THEN 4294967296 * place + t.number ELSE t[$args.order] END AS key
ORDER BY key
{{page_of_tasks}}
