// How many of the `entries` of a `list` could be shown in `size` characters. Past the leading ones,
// an entry is shown whole or not at all, but for its hop-2 texts. So the list can stop where the
// least that those entries take is more than that.
CASE WHEN list STARTS WITH 'bare' OR size(entries) <= $args.leading THEN $args.leading
ELSE reduce(sum = {count: 0, size: 0}, entry IN entries[..toInteger({{size}}) / 16 + $args.leading] | CASE
  WHEN sum.size > {{size}} AND sum.count >= $args.leading THEN sum
  ELSE {count: sum.count + 1, size: sum.size + 16 + size(entry.d.title) + CASE
    WHEN entry.hop > 1 OR list = 'blockers' THEN 0
    ELSE coalesce(size([e IN entry.edges[..1] WHERE {{has_note of=e}}][0].note), 0) + CASE
      WHEN with_work AND entry.d.status IN ['DONE', 'CANCELLED']
      THEN coalesce(size(entry.d.execution_record), 0) ELSE 0 END
    END} END).count
END
