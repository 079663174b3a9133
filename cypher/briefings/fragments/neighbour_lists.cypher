// Gathers rows into `lists`: each with its name, its total and as many entries as can be shown.
WITH list, d, hop, edges ORDER BY place
WITH list, collect({d: d, hop: hop, edges: edges}) AS entries
WITH list, entries, list IN ['prerequisites', 'abandoned', 'answers'] AS with_work
// Past the leading ones, an entry is shown whole or not at all, but for its hop-2 texts. So the
// list can stop where the least that those entries take is more than the budget.
WITH list, entries, with_work, CASE
  WHEN list = 'further' THEN 0
  WHEN list STARTS WITH 'bare' OR size(entries) <= $args.leading THEN $args.leading
  ELSE reduce(sum = {count: 0, size: 0}, entry IN entries[..$args.cap / 16 + 1] | CASE
    WHEN sum.size > $args.cap AND sum.count >= $args.leading THEN sum
    ELSE {count: sum.count + 1, size: sum.size + 16 + size(entry.d.title) + CASE
      WHEN entry.hop > 1 THEN 0
      ELSE coalesce(size([e IN entry.edges[..1] WHERE {{has_note of=e}}][0].note), 0) + CASE
        WHEN with_work AND entry.d.status IN ['DONE', 'CANCELLED']
        THEN coalesce(size(entry.d.execution_record), 0) ELSE 0 END
      END} END).count
  END AS needed
RETURN collect({name: list, total: size(entries), entries: [entry IN entries[..needed] | {
  number: entry.d.number, title: entry.d.title, status: entry.d.status, kind: entry.d.kind,
  parent_number: entry.d.parent_number, hop: entry.hop,
  notes: [e IN entry.edges | {
    source: startNode(e).number, target: endNode(e).number, edge_type: type(e),
    text: CASE WHEN {{has_note of=e}} THEN left(e.note, $args.cap) ELSE '' END
  }],
  decisions: CASE WHEN with_work AND entry.d.decision_ids <> []
    THEN [field IN $args.decision_fields | entry.d[field]] END,
  work: CASE WHEN with_work AND entry.d.status IN ['DONE', 'CANCELLED']
    THEN {{finished_work of=entry.d cap=$args.cap}} END,
  own_criteria: CASE WHEN list = 'prerequisites' AND t.child_count > 0
    AND entry.d.parent_number = t.number AND entry.d.status = 'DONE'
    THEN [field IN $args.criterion_fields | entry.d[field]] END,
  description: CASE
    WHEN with_work AND entry.d.kind = 'QUESTION'
      OR list = 'dependents' AND entry.hop = 1 AND $args.specs
    THEN left(entry.d.description, $args.cap) END,
  criteria: CASE WHEN list = 'dependents' AND entry.hop = 1 AND $args.specs
    THEN entry.d.criterion_texts END
}]}) AS lists
