// A project's next tasks, whole, each with the events that model/second_format.py reads.
MATCH (t:Task {project_id: $args.project_id})
USING INDEX SEEK t:Task(project_id, number)
WHERE t.number > $args.after
WITH t ORDER BY t.project_id, t.number LIMIT $args.limit
{{within_characters}}
UNWIND batch AS t
CALL (t) {
  MATCH (e:Event {project_id: t.project_id, task_ref: t.ref})
  USING INDEX SEEK e:Event(project_id, task_ref, revision)
  WHERE e.revision > 0
  WITH e WHERE e.field IN $args.telling_fields OR e.type IN ['TASK_CREATED', 'CLAIM_ACQUIRED']
  WITH e ORDER BY e.revision
  RETURN collect([field IN $args.event_fields | e[field]]) AS events
}
RETURN collect([properties(t), events]) AS tasks
