// Binds `blocker` to each blocker of the task `of`: the effective prerequisites that are not done,
// and the ancestors that park it.
CALL ({{of}}) {
  {{prerequisites of=of as=blocker}}
  WHERE blocker.status <> 'DONE'
  RETURN blocker
  UNION ALL
  WITH {{of}} WHERE {{of}}.parent_number IS NOT NULL
  {{ancestors of=of as=blocker}}
  WHERE blocker.status IN ['DRAFT', 'CANCELLED'] OR blocker.held_until IS NOT NULL
  RETURN blocker
}
