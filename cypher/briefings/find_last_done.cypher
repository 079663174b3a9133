// For each task, the revision at which it last became DONE, or was made if it came that way.
UNWIND $args.tasks AS task
CALL (task) {
  MATCH (e:Event {project_id: task.project_id, task_ref: task.ref})
  USING INDEX SEEK e:Event(project_id, task_ref, revision)
  WHERE e.revision > 0 AND (e.type = 'TASK_CREATED' OR e.field = 'status' AND e.after = 'DONE')
  RETURN coalesce(max(e.revision), 0) AS revision
}
RETURN collect([task.id, revision]) AS revisions
