// The other children of the parent of `t`. Of a great many, those whose numbers are near its own.
UNWIND [ancestor IN ancestors WHERE ancestor.number = t.parent_number] AS parent
WITH t, t.project_id AS project_id, t.parent_number AS parent_number,
     CASE WHEN parent.child_count > $args.siblings + 1 THEN t.number - $args.siblings / 2 ELSE 0 END
     AS lowest
// In a subquery of its own, the index gives the order, and the seek stops at the limit.
CALL (t, project_id, parent_number, lowest) {
  MATCH (s:Task {project_id: project_id, parent_number: parent_number})
  USING INDEX SEEK s:Task(project_id, parent_number, number)
  WHERE s.number >= lowest AND s <> t
  RETURN s ORDER BY s.project_id, s.parent_number, s.number LIMIT $args.siblings
}
WITH collect({s: s, status: s.status}) AS rows
// The last few that are finished come with what they built and decided.
WITH rows, [row IN rows WHERE row.status IN ['DONE', 'CANCELLED'] | row.s] AS finished
WITH rows, reverse(finished)[..$args.finished_siblings] AS told
RETURN [row IN rows | {
  number: row.s.number, title: row.s.title, status: row.status, kind: row.s.kind,
  work: CASE WHEN row.s IN told THEN {{finished_work of=row.s cap=$args.sibling_record}} END,
  decisions: CASE WHEN row.s IN told AND row.s.decision_ids <> []
    THEN [field IN $args.decision_fields | row.s[field]] END
}] AS siblings
