// Binds `t` to each task of the project `p` whose stored words are out of date.
MATCH (t:Task {project_id: p.id, unindexed: true})
USING INDEX SEEK t:Task(project_id, unindexed)
