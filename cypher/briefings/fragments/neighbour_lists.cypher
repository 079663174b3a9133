// Gathers rows into `lists`: each with its name, its total and as many entries as can be shown.
WITH list, d, hop, edges ORDER BY place
WITH list, collect({d: d, hop: hop, edges: edges}) AS entries
WITH list, CASE list WHEN 'answers' THEN reverse(entries) ELSE entries END AS entries,
     list IN ['prerequisites', 'abandoned', 'answers'] AS with_work
WITH collect([list, entries, with_work, CASE
  WHEN list = 'further' THEN 0
  WHEN list <> 'blockers' THEN {{entries_within size=$args.cap}} END]) AS rows
// Where prerequisites alone fill the budget, blockers can have no more than their share of it.
WITH rows, $args.cap * CASE
  WHEN any(row IN rows WHERE row[0] = 'prerequisites' AND row[3] < size(row[1]))
  THEN $args.blockers_share ELSE 1 END AS room
UNWIND rows AS row
WITH row[0] AS list, row[1] AS entries, row[2] AS with_work, row[3] AS needed, room
WITH list, entries, with_work, coalesce(needed, {{entries_within size=room}}) AS needed
RETURN collect({name: list, total: size(entries), entries: [entry IN entries[..needed] | {
  number: entry.d.number, title: entry.d.title, status: entry.d.status, kind: entry.d.kind,
  parent_number: entry.d.parent_number, hop: entry.hop,
  notes: [e IN entry.edges WHERE list <> 'blockers' | {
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
