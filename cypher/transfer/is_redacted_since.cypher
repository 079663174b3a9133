// Whether a project was redacted after a revision.
MATCH (e:Event {project_id: $args.project_id})
USING INDEX SEEK e:Event(project_id, revision)
WHERE e.revision > $args.after
RETURN count(CASE WHEN e.type = 'PROJECT_REDACTED' THEN 1 END) > 0 AS redacted
