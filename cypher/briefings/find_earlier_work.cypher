// For each search, the finished tasks that the text index ranks highest, less those named already.
// It does not wait for the index, so it may miss what was finished a moment ago.
UNWIND $args.searches AS search
CALL (search) {
  CALL db.index.fulltext.queryNodes('task_likeness', search.query,
                                    {limit: $args.limit + size(search.named)})
  YIELD node AS t
  WITH t WHERE NOT t.number IN search.named AND t.likeness IS NOT NULL
  WITH t LIMIT $args.limit
  RETURN collect({
    task: [field IN $args.fields | t[field]],
    work: {{finished_work of=t cap=$args.cap}},
    terms: t.likeness
  }) AS candidates
}
RETURN collect(candidates) AS searches
