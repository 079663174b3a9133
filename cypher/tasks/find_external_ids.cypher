// Which of these external ids a project already has, and on which tasks.
UNWIND $args.external_ids AS external_id
MATCH (t:Task {project_id: $args.project_id, external_id: external_id})
USING INDEX SEEK t:Task(project_id, external_id)
RETURN collect([external_id, t.ref]) AS taken
