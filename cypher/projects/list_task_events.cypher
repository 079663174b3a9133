// For each task, a page of the events about it or its edges, newest first, and how many there are.
UNWIND $args.tasks AS task
CALL (task) {
  CALL (task) {
    MATCH (e:Event {project_id: task.project_id, task_ref: task.ref})
    USING INDEX SEEK e:Event(project_id, task_ref, revision)
    WHERE e.revision > 0
    RETURN e, e.revision AS revision
    UNION ALL
    MATCH (e:Event {project_id: task.project_id, target_task_ref: task.ref})
    USING INDEX SEEK e:Event(project_id, target_task_ref, revision)
    WHERE e.revision > 0
    RETURN e, e.revision AS revision
  }
  WITH e, revision ORDER BY revision DESC
  RETURN count(e) AS total, collect(CASE WHEN revision < $args.before THEN e END) AS events
}
RETURN collect([total, [e IN events[..$args.limit] | [field IN $args.fields | e[field]]]]) AS tasks
