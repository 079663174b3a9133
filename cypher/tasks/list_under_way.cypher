// The tasks in progress or in review, each with the numbers and the tags of its ancestors.
UNWIND ['IN_PROGRESS', 'IN_REVIEW'] AS state
{{in_state is=state}}
CALL (t) {
  {{ancestors of=t as=ancestor}}
  RETURN collect([ancestor.number, ancestor.tags]) AS ancestors
}
RETURN collect([[field IN $args.fields | t[field]], ancestors]) AS tasks
