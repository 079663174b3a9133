// The open tasks that wait for a question, directly or through cancelled work.
MATCH (question:Task {id: $args.id})
USING INDEX SEEK question:Task(id)
MATCH (question) (()<-[:DEPENDS_ON|HAS_CHILD]-(:Cancelled))* (passed)
WITH DISTINCT passed
MATCH (passed)<-[:DEPENDS_ON|HAS_CHILD]-(t:!Cancelled) WHERE t.status <> 'DONE'
WITH DISTINCT t ORDER BY t.number
RETURN collect(t.id) AS ids
