// All that contexts are made from, in one round trip, by project. Texts stop just past the budget,
// and so do lists, so a task with thousands of neighbours sends little more than any other.
UNWIND $args.keys AS key
MATCH (t:Task)
USING INDEX SEEK t:Task(id)
USING INDEX SEEK t:Task(ref)
WHERE t.id = key OR t.ref = key
MATCH (p:Project {id: t.project_id})
USING INDEX SEEK p:Project(id)
// The revision is read first, so that the document reflects at least that much.
WITH key, t, p, p.revision AS revision
CALL (t) { {{parents_section}} }
CALL (t, ancestors) { {{siblings_section}} }
CALL (t, ancestors) {
  // Each row puts a task `d` on a `list`, with the edges whose notes are shown under it.
  CALL (t, ancestors) {
    {{upstream_sections}}
    UNION ALL
    {{downstream_section}}
    UNION ALL
    {{edges_section}}
  }
  {{neighbour_lists}}
}
// Reading all its properties at once is quicker than reading these many one by one.
WITH *, properties(t) AS stored
WITH p, min(revision) AS revision, collect({
  key: key,
  task: {{cut_fields of=stored fields=$args.fields}},
  ancestors: [a IN ancestors | {{cut_fields of=a fields=$args.ancestor_fields}}],
  siblings: siblings,
  lists: lists,
  has_done_child: t.child_count > 0 AND t.status IN $args.upstream_statuses
    AND EXISTS { (t)-[:HAS_CHILD]->(child) WHERE child.status = 'DONE' },
  has_runs: $args.runs AND EXISTS {
    MATCH (r:Run {project_id: t.project_id, task_ref: t.ref})
    USING INDEX SEEK r:Run(project_id, task_ref, rank)
    WHERE r.rank < 0
  },
  edge_counts: CASE WHEN $args.dependencies THEN [
    COUNT { (t)-[:DEPENDS_ON]->() }, COUNT { (t)<-[:DEPENDS_ON]-() }, COUNT { (t)-[:RELATES_TO]-() }
  ] END
}) AS tasks
CALL (p) { {{external_id_at order=ASC as=first_external_id}} }
CALL (p) { {{external_id_at order=DESC as=last_external_id}} }
CALL (p) { {{others_at_work}} }
RETURN collect({
  project: {{cut_fields of=p fields=$args.project_fields}},
  revision: revision,
  external_ids: first_external_id + last_external_id,
  at_work: at_work,
  tasks: tasks
}) AS projects
