// Long texts of events, if they fit.
UNWIND $args.keys AS key
MATCH (node:Event {project_id: key[0], revision: key[1]})
USING INDEX SEEK node:Event(project_id, revision)
{{long_texts}}
