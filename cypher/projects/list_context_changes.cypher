// For each task, a page of the events that alter its AGENT document, oldest first. `inner` is the
// task, its hop-1 prerequisites and the cancelled tasks passed; `walk` is all of the two hops.
UNWIND $args.tasks AS task
CALL (task) {
  UNWIND [task.ref] + task.walk AS ref
  MATCH (e:Event {project_id: task.project_id, task_ref: ref})
  USING INDEX SEEK e:Event(project_id, task_ref, revision)
  WHERE e.revision > task.since AND CASE
    WHEN e.field IN ['addLinks', 'removeLinks'] THEN
      ref <> task.ref AND coalesce(e.after, e.before) =~ $args.pull_request
    WHEN e.edge_id IS NULL THEN
      e.field IN CASE WHEN ref = task.ref THEN $args.own_fields ELSE $args.upstream_fields END
    ELSE
      (e.edge_type = 'DEPENDS_ON' OR e.field = 'edgeType')
      AND (ref IN task.inner OR e.target_task_ref IN task.walk)
    END
  WITH e ORDER BY e.revision
  RETURN count(e) AS total, collect(CASE WHEN e.revision > $args.after THEN e END) AS events
}
RETURN collect([total, [e IN events[..$args.limit] | properties(e)]]) AS tasks
