// A page of a project's edges, oldest first.
CALL () {
  MATCH ()-[e:DEPENDS_ON]->()
  USING INDEX SEEK e:DEPENDS_ON(project_id, number)
  WHERE e.project_id = $args.project_id AND e.number > $args.after
  RETURN e ORDER BY e.project_id, e.number LIMIT $args.depends_on
  UNION ALL
  MATCH ()-[e:RELATES_TO]->()
  USING INDEX SEEK e:RELATES_TO(project_id, number)
  WHERE e.project_id = $args.project_id AND e.number > $args.after
  RETURN e ORDER BY e.project_id, e.number LIMIT $args.relates_to
}
WITH e ORDER BY e.number LIMIT $args.limit
RETURN collect({{edge_row of=e}}) AS edges
