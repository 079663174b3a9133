// The tasks of the project `p` that a worker holds now.
WITH p WHERE $args.at_work AND p.in_progress > 0
MATCH (w:Task {project_id: p.id, state: 'IN_PROGRESS'})
USING INDEX SEEK w:Task(project_id, state, rank)
WHERE w.rank > 0
WITH w ORDER BY w.project_id, w.state, w.rank LIMIT $args.most_at_work
WITH w WHERE w.claim_expires_at > timestamp()
RETURN collect(w {.number, .title, .parent_number, worker: w.claim_worker,
                  files: w.files[..$args.files_compared], file_count: size(w.files)}) AS at_work
