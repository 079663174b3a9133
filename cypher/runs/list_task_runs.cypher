// For each of some tasks of a project, a page of its runs, newest first, and its totals.
UNWIND $args.refs AS ref
CALL (ref) {
  MATCH (r:Run {project_id: $args.project_id, task_ref: ref})
  USING INDEX SEEK r:Run(project_id, task_ref, rank)
  WHERE r.rank > -$args.before
  WITH r ORDER BY r.project_id, r.task_ref, r.rank LIMIT $args.limit
  RETURN collect({{run_row of=r}}) AS runs
}
OPTIONAL MATCH (t:RunTotal {project_id: $args.project_id, key: ref})
USING INDEX SEEK t:RunTotal(project_id, key)
RETURN collect([runs, t.value]) AS tasks
