// For each task, a page of its children by number.
UNWIND $args.parents AS parent
CALL (parent) {
  WITH parent[0] AS project_id, parent[1] AS number
  MATCH (t:Task {project_id: project_id, parent_number: number})
  USING INDEX SEEK t:Task(project_id, parent_number, number)
  WHERE t.number > $args.after
  WITH t ORDER BY t.project_id, t.parent_number, t.number LIMIT $args.limit
  RETURN collect([field IN $args.fields | t[field]]) AS children
}
RETURN collect(children) AS pages
