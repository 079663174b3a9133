// The effective dependents of many tasks and starts. Given `disturbed`, started ones turn stale.
{{origins}}
CALL (origins) {
  UNWIND origins AS origin
  MATCH (origin)<-[:{{needs}}]-(seed:{{transparent}})
  RETURN collect(DISTINCT seed) AS seeds
}
{{passed_from_many tail=<- head=-}}
UNWIND origins + all_passed AS passed
MATCH (passed)<-[:{{needs}}]-(t:!Start)
WITH DISTINCT t
WITH t, $args.disturbed IS NOT NULL AS disturbs
{{turned_stale}}
RETURN collect(t.id) AS ids
