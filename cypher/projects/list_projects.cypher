// A page of the projects that a caller may see, oldest first, and how many there are.
MATCH (p:Project)
USING INDEX p:Project(id)
WHERE p.id IS NOT NULL AND ($args.visible IS NULL OR p.id IN $args.visible)
WITH p ORDER BY p.position
WITH collect(p) AS projects
RETURN size(projects) AS total,
       [p IN [p IN projects WHERE p.position > $args.after][..$args.limit] |
        [field IN $args.fields | p[field]]] AS projects
