// A project, with a page of its tasks in one state: by priority and number, straight from the index.
MATCH (p:Project)
USING INDEX SEEK p:Project(id)
USING INDEX SEEK p:Project(identifier)
WHERE p.id = $args.key OR p.identifier = $args.key
WITH p.id AS project_id, [field IN $args.project_fields | p[field]] AS project
CALL (project_id) {
  MATCH (t:Task {project_id: project_id, state: $args.state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > $args.after
  WITH t, t.rank AS rank ORDER BY t.project_id, t.state, t.rank LIMIT $args.limit
  RETURN collect([rank] + [field IN $args.fields | t[field]]) AS tasks
}
RETURN project, tasks
