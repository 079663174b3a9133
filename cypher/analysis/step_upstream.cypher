// For each task, its effective prerequisites at hop 1: through any run of cancelled tasks to the
// first that is not. Also the cancelled tasks that were passed.
UNWIND $args.ids AS id
MATCH (start:Task {id: id})
USING INDEX SEEK start:Task(id)
CALL (start) {
  {{passed_upstream of=start}}
  MATCH (passed)-[:{{needs}}]->(t:!Start)
  WITH DISTINCT t ORDER BY t.number
  RETURN collect([t.id, t.number, t.status]) AS reached
}
RETURN collect([id, reached]) AS tasks
