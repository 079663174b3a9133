// For each task, a page of the events that alter its AGENT document, oldest first. Each source is
// a task that the document is made from, with what matters of it.
UNWIND $args.tasks AS task
CALL (task) {
  CALL (task) {
    UNWIND task.sources AS source
    MATCH (e:Event {project_id: task.project_id, task_ref: source.ref})
    USING INDEX SEEK e:Event(project_id, task_ref, revision)
    WHERE e.revision > task.since AND CASE
      WHEN e.edge_id IS NOT NULL THEN
        (e.edge_type = 'DEPENDS_ON' OR e.field = 'edgeType')
        AND (source.all_edges OR e.target_task_ref IN task.walk)
      WHEN e.type = 'TASK_CREATED' OR e.field = 'parentId' THEN
        source.is_child OR e.field IN $args.fields_of[source.part]
      WHEN NOT e.field IN $args.fields_of[source.part] THEN false
      WHEN e.field IN ['addLinks', 'removeLinks'] THEN
        coalesce(e.after, e.before) =~ $args.pull_request
      WHEN e.field = 'status' AND source.part = 'ancestor' THEN
        e.before IN $args.parking OR e.after IN $args.parking
      ELSE e.field IS NOT NULL END
    RETURN e
    UNION
    // A child that was moved away or deleted has its former parent as the event's target.
    UNWIND task.inner AS ref
    MATCH (e:Event {project_id: task.project_id, target_task_ref: ref})
    USING INDEX SEEK e:Event(project_id, target_task_ref, revision)
    WHERE e.revision > task.since AND e.edge_id IS NULL
    RETURN e
    UNION
    UNWIND task.rule_revisions AS revision
    MATCH (e:Event {project_id: task.project_id, revision: revision})
    USING INDEX SEEK e:Event(project_id, revision)
    RETURN e
  }
  WITH e ORDER BY e.revision
  RETURN count(e) AS total, collect(CASE WHEN e.revision > $args.after THEN e END) AS events
}
RETURN collect([total, [e IN events[..$args.limit] | {{cut_fields of=e fields=$args.fields}}]])
       AS tasks
