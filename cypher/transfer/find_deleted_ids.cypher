// The external ids that deleted tasks had, each with the task's ref.
UNWIND $args.refs AS ref
MATCH (e:Event {project_id: $args.project_id, task_ref: ref})
USING INDEX SEEK e:Event(project_id, task_ref, revision)
WHERE e.revision > 0 AND e.type = 'TASK_DELETED' AND e.field = 'externalId'
RETURN collect([e.after, ref]) AS deleted
