// A project's events between two revisions, oldest first.
MATCH (e:Event {project_id: $args.project_id})
USING INDEX SEEK e:Event(project_id, revision)
WHERE $args.after < e.revision <= $args.until
WITH e ORDER BY e.project_id, e.revision
RETURN collect(properties(e)) AS events
