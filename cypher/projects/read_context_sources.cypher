// For each task, the refs of the tasks that its AGENT document is made from, by their part in it,
// and what it takes to tell which of the rules that came or went apply to it.
UNWIND $args.tasks AS task
MATCH (t:Task {id: task.id})
USING INDEX SEEK t:Task(id)
CALL (t) { {{step_up of=[t] hop=1 rows=first as=near}} }
CALL (near) { {{step_up of=near hop=2 rows=second as=far}} }
CALL (t) {
  {{ancestors of=t as=ancestor}}
  RETURN collect(ancestor) AS ancestors
}
// Those whose own edges, and whose ancestors', lead to the two hops.
WITH task, t, ancestors, first + second AS rows,
     [t] + [row IN first + second WHERE row.hop = 1 OR row.d:Cancelled | row.d] AS inner
CALL (inner) {
  UNWIND inner AS member
  {{ancestors of=member as=above}}
  RETURN collect(above.ref) AS inherited_from
}
CALL (task, t) {
  MATCH (e:Event {project_id: t.project_id})
  USING INDEX SEEK e:Event(project_id, rule_id)
  WHERE e.rule_id IS NOT NULL AND e.revision > task.since
  RETURN collect(e {.revision, .paths, .tags}) AS rule_changes
}
RETURN collect({
  id: task.id,
  ref: t.ref,
  walk: [row IN rows | row.d.ref],
  children: [row IN rows WHERE type(row.e) = 'HAS_CHILD' | row.d.ref],
  inner: [member IN inner | member.ref],
  inherited_from: inherited_from,
  ancestors: [ancestor IN ancestors | ancestor.ref],
  files: t.files,
  tags: reduce(tags = t.tags, ancestor IN ancestors | tags + ancestor.tags),
  rule_changes: rule_changes
}) AS tasks
