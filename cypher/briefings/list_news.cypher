// What a project's events since a time amount to: each task once, in the first group that fits it,
// and the events that speak for themselves. Only the start of a text is sent, and only if shown.
CALL () {
  // Times rise with revisions, so this reads back no further than it must.
  MATCH (e:Event {project_id: $args.project_id})
  USING INDEX SEEK e:Event(project_id, revision)
  WHERE e.revision > 0 AND e.at < $args.since
  WITH e ORDER BY e.project_id DESC, e.revision DESC LIMIT 1
  RETURN coalesce(max(e.revision), 0) AS seen
}
CALL (seen) {
  MATCH (e:Event {project_id: $args.project_id})
  USING INDEX SEEK e:Event(project_id, revision)
  WHERE e.revision > seen
  WITH e, e.type AS type, e.field AS field
  WITH e, CASE
    WHEN type = 'TASK_CREATED' THEN 'added'
    WHEN type IN ['TASK_DELETED', 'PROJECT_IMPORTED', 'PROJECT_REDACTED'] THEN 'other'
    WHEN field IN ['addRules', 'removeRules'] THEN 'rules'
    WHEN field IN $args.decision_fields THEN 'decisions'
    WHEN field = 'review' THEN CASE e.before WHEN 'APPROVE' THEN 'approved' ELSE 'sent_back' END
    WHEN type = 'CLAIM_ACQUIRED' THEN 'started'
    WHEN type = 'TASK_UPDATED' AND field = 'status' THEN CASE
      WHEN e.after IN ['DONE', 'CANCELLED'] THEN 'ended'
      WHEN e.before IN ['IN_REVIEW', 'DONE'] AND e.after <> 'IN_REVIEW' THEN 'sent_back'
      WHEN e.after IN ['IN_PROGRESS', 'IN_REVIEW'] THEN 'started' END
    END AS kind
  WHERE kind IS NOT NULL
  WITH e, kind ORDER BY e.revision
  RETURN collect({e: e, kind: kind}) AS news
}
CALL (news) {
  UNWIND [row IN news WHERE row.kind IN ['decisions', 'rules', 'other']] AS row
  WITH row.kind AS name, collect(row.e) AS found
  RETURN collect({name: name, total: size(found), entries: [
    e IN found[..$args.limit] | {{cut_fields of=e fields=$args.event_fields}}
  ]}) AS events
}
CALL (news) {
  UNWIND [row IN news WHERE NOT row.kind IN ['decisions', 'rules', 'other']] AS row
  WITH row.e.task_ref AS ref, collect(row.kind) AS kinds,
       last(collect(CASE WHEN row.e.field = 'review' THEN row END)) AS review
  MATCH (t:Task {ref: ref})
  USING INDEX SEEK t:Task(ref)
  WHERE t.project_id = $args.project_id
  WITH t, review, CASE
    WHEN t.status IN ['DONE', 'CANCELLED'] AND ('ended' IN kinds OR 'added' IN kinds)
      THEN CASE t.status WHEN 'DONE' THEN 'finished' ELSE 'cancelled' END
    WHEN 'sent_back' IN kinds THEN 'sent_back'
    WHEN 'started' IN kinds THEN 'started'
    WHEN 'added' IN kinds THEN 'added' END AS name
  WHERE name IS NOT NULL
  WITH t, review, name ORDER BY t.number
  WITH name, collect({
    t: t,
    objection: CASE WHEN review.kind = 'sent_back' THEN review.e END,
    approval: CASE WHEN review.kind = 'approved' AND name = 'finished' THEN review.e END
  }) AS found
  RETURN collect({name: name, total: size(found), entries: [row IN found[..$args.limit] | {
    task: [field IN $args.fields | row.t[field]],
    text: left(CASE
      WHEN name IN ['finished', 'cancelled'] THEN row.t.execution_record
      WHEN name = 'sent_back' THEN coalesce(row.objection.after, row.t.handover_note) END, $args.cap),
    approval: left(row.approval.after, $args.cap)
  }]}) AS tasks
}
RETURN tasks, events
