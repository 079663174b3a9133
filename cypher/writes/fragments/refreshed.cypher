// Brings the stored state up to date for just the tasks that a write can affect: those whose own
// prerequisites changed, all that inherits from a start that did, and the effective dependents of
// prerequisites that did. Where the prerequisite is disturbing, started dependents turn stale.
// Binds `changed`, by rank. Only a few tasks get a walk of their own through what is transparent:
// more are left `undecided`, for database/saving.py to settle in one pass.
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
    {{turned_stale}}
    RETURN t
  }
  WITH t WHERE NOT t:Cancelled
  WITH t, EXISTS {
    MATCH (t)-[:{{needs}}]->(blocker:!({{transparent}})) WHERE blocker.status <> 'DONE'
    RETURN blocker
    UNION ALL
    {{parking_ancestors of=t}}
    RETURN blocker
  } AS is_blocked
  // Asked only now, since it reads all of a task's relationships, and an epic has thousands.
  WITH t, is_blocked, CASE WHEN is_blocked THEN false ELSE EXISTS {
    MATCH (t)-[:{{needs}}]->(:{{transparent}})-[:{{needs}}]->()
  } END AS takes_a_walk
  RETURN collect(CASE WHEN NOT takes_a_walk THEN [t, is_blocked] END) AS decided,
         collect(CASE WHEN takes_a_walk THEN t END) AS to_walk
}
WITH decided, CASE WHEN size(to_walk) <= 8 THEN [to_walk, []] ELSE [[], to_walk] END AS shares
WITH decided, shares[0] AS to_walk, [t IN shares[1] | [t.id, t.number]] AS undecided
CALL (decided, to_walk) {
  CALL (decided, to_walk) {
    UNWIND decided AS row
    RETURN row[0] AS t, row[1] AS has_blockers
    UNION ALL
    UNWIND to_walk AS t
    RETURN t, EXISTS {
      {{prerequisites of=t as=blocker}}
      WHERE blocker.status <> 'DONE'
      RETURN blocker
    } AS has_blockers
  }
  {{restated}}
}
