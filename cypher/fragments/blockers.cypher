// Binds `blocker` to each blocker of the task `of`: the effective prerequisites that are not done,
// and the ancestors that park it.
CALL ({{of}}) {
  {{prerequisites of=of as=blocker}}
  WHERE blocker.status <> 'DONE'
  RETURN blocker
  UNION ALL
  {{parking_ancestors of=of}}
  RETURN blocker
}
