// Brings the stored state up to date for just the tasks that a write can affect: those whose own
// prerequisites changed, all that inherits from a start that did, and the effective dependents of
// prerequisites that did. Where the prerequisite is disturbing, started dependents turn stale.
// Binds `changed`, by rank.
CALL () {
  CALL () {
    UNWIND $args.task_ids AS id
    MATCH (t:Task {id: id}) USING INDEX SEEK t:Task(id)
    RETURN t
    UNION
    CALL () {
      UNWIND $args.prerequisites AS given
      MATCH (origin:Task {id: given[0]}) USING INDEX SEEK origin:Task(id)
      RETURN origin, given[1] AS disturbs
      UNION ALL
      UNWIND $args.start_ids AS id
      MATCH (origin:Start {id: id}) USING INDEX SEEK origin:Start(id)
      RETURN origin, false AS disturbs
    }
    CALL (origin) {
      {{passed_downstream of=origin}}
      MATCH (passed)<-[:{{needs}}]-(t:!Start)
      RETURN t
    }
    FOREACH (_ IN CASE WHEN disturbs AND NOT t.status IN ['DRAFT', 'PLANNED'] THEN [1] END |
      SET t.disturbed = $args.disturbed, t.stamp = $args.stamp)
    RETURN t
  }
  WITH t WHERE NOT t:Cancelled
  WITH t, EXISTS {
    // Tried first, since a walk reads all of a task's relationships, and an epic has thousands.
    MATCH (t)-[:{{needs}}]->(blocker:!({{transparent}})) WHERE blocker.status <> 'DONE'
    RETURN blocker
    UNION ALL
    {{blockers of=t}}
    RETURN blocker
  } AS has_blockers
  WHERE has_blockers <> t.has_blockers
  WITH t, has_blockers, t.state AS before, CASE
    WHEN has_blockers AND t.status IN ['DRAFT', 'PLANNED'] THEN 'BLOCKED'
    ELSE t.unblocked_state END AS after
  SET t.has_blockers = has_blockers, t.state = after, t.stamp = $args.stamp
  WITH [t.rank, t.id, has_blockers, before, after, t.ref, t.title] AS row ORDER BY row[0]
  RETURN collect(row) AS changed
}
