// Finishes a save that left tasks undecided. Each of `decided` is an id, and whether it is blocked.
CALL () {
  UNWIND $args.decided AS given
  MATCH (t:Task {id: given[0]}) USING INDEX SEEK t:Task(id)
  WITH t, given[1] AS has_blockers
  {{restated}}
}
WITH changed, [] AS undecided
{{accounted}}
