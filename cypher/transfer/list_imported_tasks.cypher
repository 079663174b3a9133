// The tasks in a range of numbers, with their external ids and what their source last said.
// One seek each: on a composite index, a range is sought by its lower bound alone.
UNWIND range($args.first, $args.last) AS number
MATCH (t:Task {project_id: $args.project_id, number: number})
USING INDEX SEEK t:Task(project_id, number)
RETURN collect([number, t.external_id, t.imported]) AS tasks
