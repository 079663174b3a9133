// The started tasks whose effective prerequisites a change to these tasks or starts can affect.
{{origins}}
WITH origins, [origin IN origins WHERE origin:({{transparent}})] AS seeds
{{passed_from_many tail=<- head=-}}
CALL (origins, all_passed) {
  UNWIND origins AS t
  RETURN t
  UNION
  UNWIND all_passed AS passed
  MATCH (passed)<-[:{{needs}}]-(t)
  RETURN t
}
WITH t WHERE t.status IN ['IN_PROGRESS', 'IN_REVIEW', 'DONE', 'CANCELLED']
RETURN collect([t.number, t.id]) AS tasks
