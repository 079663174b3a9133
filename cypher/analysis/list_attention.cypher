// A page of what needs a person. Each task gets the first reason that applies, as its place in
// AttentionReason, and since when; the page is in that order.
UNWIND $args.projects AS project
WITH project[0] AS project_id, project[1] AS position
CALL (project_id) {
  UNWIND ['WAITING', 'IN_REVIEW', 'IN_PROGRESS'] AS state
  MATCH (t:Task {project_id: project_id, state: state})
  USING INDEX SEEK t:Task(project_id, state, rank)
  WHERE t.rank > 0
  RETURN t
  UNION
  MATCH (t:Task {project_id: project_id, out_of_attempts: true})
  USING INDEX SEEK t:Task(project_id, out_of_attempts)
  RETURN t
  UNION
  MATCH (t:Task {project_id: project_id})
  USING INDEX SEEK t:Task(project_id, flag)
  WHERE t.flag IS NOT NULL
  RETURN t
}
WITH t, position, t.claim_expires_at AS expiry, t.state AS state
WHERE expiry IS NULL OR expiry <= timestamp()
WITH t, position, expiry, CASE
  WHEN t.flag = 'QUESTION_CANCELLED' THEN 6
  WHEN t.flag = 'BUILT_ON_REVERTED' THEN 7
  WHEN t.flag = 'OUTDATED' THEN 8
  WHEN t.flag = 'SUGGESTED' THEN 9
  WHEN state = 'WAITING' THEN 0
  WHEN state = 'IN_REVIEW' THEN 1
  WHEN t.out_of_attempts THEN 2
  WHEN expiry IS NOT NULL THEN 3
  WHEN NOT t.needs_worker OR t.has_blockers THEN 4
  WHEN t.disturbed > t.baseline THEN 5 END AS reason
WHERE reason IS NOT NULL
WITH t, [reason, coalesce(t.flagged_at, CASE WHEN reason > 1 THEN expiry END, t.status_since),
         position, t.number] AS key
ORDER BY key
WITH collect([key, t]) AS found
RETURN size(found) AS total,
       [row IN [row IN found WHERE row[0] > $args.after][..$args.limit] |
        [row[0], [field IN $args.fields | row[1][field]]]] AS tasks
