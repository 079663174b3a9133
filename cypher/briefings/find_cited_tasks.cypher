// For each document, the tasks of its project that have these external ids.
UNWIND $args.documents AS document
CALL (document) {
  UNWIND document.external_ids AS external_id
  MATCH (t:Task {project_id: document.project_id, external_id: external_id})
  USING INDEX SEEK t:Task(project_id, external_id)
  WITH t ORDER BY t.number
  RETURN collect([field IN $args.fields | t[field]]) AS tasks
}
RETURN collect(tasks) AS documents
