// Removes a hidden project once it is empty.
MATCH (s:Space {id: $args.id})
USING INDEX SEEK s:Space(id)
DELETE s
