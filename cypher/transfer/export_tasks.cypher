// A batch of whole tasks with the edges that leave them: by number, and any named by ref.
CALL () {
  // One seek each: on a composite index, a range is sought by its lower bound alone.
  UNWIND $args.numbers AS number
  MATCH (t:Task {project_id: $args.project_id, number: number})
  USING INDEX SEEK t:Task(project_id, number)
  RETURN t
  UNION
  UNWIND $args.refs AS ref
  MATCH (t:Task {ref: ref}) USING INDEX SEEK t:Task(ref)
  WHERE t.project_id = $args.project_id
  RETURN t
  UNION
  // Turning stale is the one change to a task that has no event of its own.
  MATCH (t:Task {project_id: $args.project_id})
  USING INDEX SEEK t:Task(project_id, disturbed)
  WHERE t.disturbed > $args.disturbed_after
  RETURN t
}
RETURN collect([
  [field IN $args.fields | t[field]],
  [(t)-[e:DEPENDS_ON|RELATES_TO]->(target) |
   [e.id, e.project_id, e.number, type(e), e.note, e.created_at,
    t.id, target.id, t.ref, target.ref]]
]) AS tasks
