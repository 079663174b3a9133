// A project's events between two revisions, oldest first.
// One seek each: on a composite index, a range is sought by its lower bound alone.
UNWIND range($args.after + 1, $args.until) AS revision
MATCH (e:Event {project_id: $args.project_id, revision: revision})
USING INDEX SEEK e:Event(project_id, revision)
WITH e ORDER BY revision
RETURN collect([field IN $args.fields | e[field]]) AS events
