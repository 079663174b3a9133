// Long texts of tasks, if they fit.
UNWIND $args.keys AS key
MATCH (node:Task {id: key[0]})
USING INDEX SEEK node:Task(id)
{{long_texts}}
