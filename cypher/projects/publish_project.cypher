// Makes a project visible: a new one, or the hidden one that an import has filled.
MERGE (p:Space {id: $args.project.id})
SET p = $args.project, p:Project
