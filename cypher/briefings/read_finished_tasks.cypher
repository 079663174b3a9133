// Those of some tasks that are finished, with the start of their long texts.
UNWIND $args.numbers AS number
MATCH (t:Task {project_id: $args.project_id, number: number})
USING INDEX SEEK t:Task(project_id, number)
WHERE t.status IN ['DONE', 'CANCELLED']
RETURN collect({{cut_fields of=t fields=$args.fields}}) AS tasks
