// The tasks behind a page of an analysis, which works on numbers.
UNWIND $args.numbers AS number
MATCH (t:Task {project_id: $args.project_id, number: number})
USING INDEX SEEK t:Task(project_id, number)
RETURN collect([field IN $args.fields | t[field]]) AS tasks
