// An edge of a visible project, by id.
CALL () {
  MATCH ()-[e:DEPENDS_ON {id: $args.id}]->() USING INDEX SEEK e:DEPENDS_ON(id) RETURN e
  UNION ALL
  MATCH ()-[e:RELATES_TO {id: $args.id}]->() USING INDEX SEEK e:RELATES_TO(id) RETURN e
}
MATCH (p:Project {id: e.project_id})
USING INDEX SEEK p:Project(id)
RETURN {{edge_row of=e}} AS edge
