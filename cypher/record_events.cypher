// Records a write's events, and the project as the write leaves it.
MATCH (p:Space {id: $args.project_id})
USING INDEX SEEK p:Space(id)
SET p += $args.changes
FOREACH (event IN $args.events | CREATE (e:Event) SET e = event)
