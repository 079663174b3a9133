// A project's events after a revision, oldest first: as many as it takes to fill a batch.
UNWIND range($args.after + 1, $args.until) AS revision
MATCH (e:Event {project_id: $args.project_id, revision: revision})
USING INDEX SEEK e:Event(project_id, revision)
WITH e ORDER BY revision
WITH collect(e) AS found
WITH reduce(batch = {rows: [], characters: 0}, e IN found | CASE
  WHEN batch.characters >= $args.characters THEN batch
  ELSE head([row IN [[field IN $args.fields | e[field]]] | {
    rows: batch.rows + [row], characters: batch.characters + {{characters_in of=row}}
  }]) END) AS batch
RETURN batch.rows AS events
