// Saves what an everyday write has staged. Any part may be absent.
{{stored}}
{{refreshed}}
// With `commits`, COMMIT has been sent already. If more must follow from this save, it fails so that
// nothing is stored, and the writer begins again. Cypher has no plainer way to fail.
WITH changed, undecided
WHERE 1 = 1 / CASE
  WHEN $args.commits AND (undecided <> [] OR any(row IN changed WHERE row[5] IN $args.awaited))
  THEN 0 ELSE 1 END
{{accounted}}
