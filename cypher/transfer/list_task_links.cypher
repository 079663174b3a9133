// The tasks in a range of numbers, each with its parent and the ends of the edges that leave it.
UNWIND range($args.first, $args.last) AS number
MATCH (t:Task {project_id: $args.project_id, number: number})
USING INDEX SEEK t:Task(project_id, number)
RETURN collect([
  number, t.parent_number, [(t)-[e:DEPENDS_ON|RELATES_TO]->(target) | [type(e), target.number]]
]) AS tasks
