// For each task, the numbers of its blockers, in order.
UNWIND $args.ids AS id
MATCH (t:Task {id: id})
USING INDEX SEEK t:Task(id)
CALL (t) {
  {{blockers of=t}}
  WITH DISTINCT blocker.number AS number ORDER BY number
  RETURN collect(number) AS numbers
}
RETURN collect([id, numbers]) AS tasks
