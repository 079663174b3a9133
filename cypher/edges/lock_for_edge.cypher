// Takes the lock, and looks at once for what could refuse one new edge: a twin, or a ring.
{{locked}}
CALL () {
  MATCH (source:Task) USING INDEX SEEK source:Task(id) USING INDEX SEEK source:Task(ref)
  WHERE source.id = $args.source_key OR source.ref = $args.source_key
  RETURN head(collect(source)) AS source
}
CALL () {
  MATCH (target:Task) USING INDEX SEEK target:Task(id) USING INDEX SEEK target:Task(ref)
  WHERE target.id = $args.target_key OR target.ref = $args.target_key
  RETURN head(collect(target)) AS target
}
CALL (source, target) {
  WITH source, target, $args.edge_type AS edge_type
  {{edges_between}}
}
CALL (source, target) {
  WITH source, target WHERE $args.edge_type = 'DEPENDS_ON' AND source <> target
  {{way_back}}
}
RETURN [field IN $args.project_fields | p[field]] AS project, tasks, receipt, now, edges, way_back
