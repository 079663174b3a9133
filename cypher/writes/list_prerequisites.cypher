// The effective prerequisites of each started task that a change to these tasks or starts can
// affect. Run before and after the change, it tells which of them turned stale.
CALL () {
  UNWIND $args.task_ids AS id
  MATCH (source:Task {id: id}) USING INDEX SEEK source:Task(id)
  RETURN source
  UNION ALL
  UNWIND $args.start_ids AS id
  MATCH (source:Start {id: id}) USING INDEX SEEK source:Start(id)
  RETURN source
}
MATCH (source) ((:{{transparent}})<-[:{{needs}}]-())* (t)
WITH DISTINCT t
WHERE t.status IN ['IN_PROGRESS', 'IN_REVIEW', 'DONE', 'CANCELLED']
CALL (t) {
  {{prerequisites of=t as=other}}
  WITH DISTINCT other.number AS number ORDER BY number
  RETURN collect(number) AS numbers
}
RETURN collect([t.ref, numbers]) AS tasks
