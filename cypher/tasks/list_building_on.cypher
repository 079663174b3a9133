// For each task, the effective dependents of it and of its ancestors, but for those ancestors.
UNWIND $args.ids AS id
MATCH (base:Task {id: id})
USING INDEX SEEK base:Task(id)
CALL (base) {
  {{ancestors of=base as=ancestor}}
  RETURN collect(ancestor) AS ancestors
}
CALL (base, ancestors) {
  UNWIND ancestors + base AS origin
  CALL (origin) {
    {{passed_downstream of=origin}}
    MATCH (passed)<-[:{{needs}}]-(t:!({{transparent}}))
    RETURN t
  }
  WITH DISTINCT t, ancestors WHERE NOT t IN ancestors
  WITH t ORDER BY t.number
  RETURN collect([t.id, t.number, t.status, t.kind]) AS dependents
}
RETURN collect([id, dependents]) AS tasks
