// The task `t`, as `relatives.Member` takes it.
[t.id, t.status, t.cancelled_with_number, CASE WHEN t.kind = 'QUESTION'
  THEN [(t)<-[:DEPENDS_ON|HAS_CHILD]-(waiting) WHERE waiting.status <> 'DONE' | waiting.id]
  ELSE [] END]
