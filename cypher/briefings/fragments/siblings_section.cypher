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
RETURN collect(s {.number, .title, .status, .kind}) AS siblings
