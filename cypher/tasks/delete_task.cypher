// Deletes a task with its edges. Its events stay.
MATCH (t:Task {id: $args.id})
USING INDEX SEEK t:Task(id)
DETACH DELETE t
