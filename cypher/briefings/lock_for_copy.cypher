// Between two writes: the numbers of the tasks saved since a stamp, finished and not. A deleted task
// leaves no stamp, so unless the count of those is the one given, all the finished are listed too.
{{project_locked}}
WITH p, p.last_task_number - p.total AS deleted WHERE p.position = $args.position
CALL (p) {
  MATCH (t:Task {project_id: p.id})
  USING INDEX SEEK t:Task(project_id, stamp)
  WHERE t.stamp > $args.after
  RETURN collect([t.number, t.status IN ['DONE', 'CANCELLED']]) AS saved
}
CALL (deleted) {
  UNWIND CASE WHEN deleted = $args.deleted THEN [] ELSE ['DONE', 'CANCELLED'] END AS state
  {{in_state is=state}}
  RETURN collect(t.rank % 4294967296) AS finished
}
RETURN coalesce(p.stamp, 0) AS stamp, deleted, saved, finished
