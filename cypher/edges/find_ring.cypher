// The ring that one new dependency would close. It runs before the write, under the project's lock.
MATCH (target:Task {id: $args.target_id})
USING INDEX SEEK target:Task(id)
MATCH (source:Task {id: $args.source_id})
USING INDEX SEEK source:Task(id)
{{way_back}}
