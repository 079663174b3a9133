// The tasks that a project's events between two revisions are about; for an edge, its source.
MATCH (e:Event {project_id: $args.project_id})
USING INDEX SEEK e:Event(project_id, revision)
WHERE $args.after < e.revision <= $args.until
RETURN collect(DISTINCT e.task_ref) AS refs
