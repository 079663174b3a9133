// Binds `origins` to the tasks in `task_ids` and the starts in `start_ids`.
CALL () {
  UNWIND $args.task_ids AS id
  MATCH (origin:Task {id: id}) USING INDEX SEEK origin:Task(id)
  RETURN origin
  UNION ALL
  UNWIND $args.start_ids AS id
  MATCH (origin:Start {id: id}) USING INDEX SEEK origin:Start(id)
  RETURN origin
}
WITH collect(origin) AS origins
