// The other children of the parent of `t`. Of a great many, those whose numbers are near its own.
UNWIND [ancestor IN ancestors WHERE ancestor.number = t.parent_number] AS parent
WITH t, CASE WHEN parent.child_count > $args.siblings + 1 THEN t.number - $args.siblings / 2 ELSE 0 END
     AS lowest
MATCH (s:Task {project_id: t.project_id, parent_number: t.parent_number})
USING INDEX SEEK s:Task(project_id, parent_number, number)
WHERE s.number >= lowest AND s <> t
WITH s ORDER BY s.project_id, s.parent_number, s.number LIMIT $args.siblings
RETURN collect(s {.number, .title, .status, .kind}) AS siblings
