// Runs of visible projects, by id.
UNWIND $args.ids AS id
MATCH (r:Run {id: id})
USING INDEX SEEK r:Run(id)
MATCH (p:Project {id: r.project_id})
USING INDEX SEEK p:Project(id)
RETURN collect({{run_row of=r}}) AS runs
