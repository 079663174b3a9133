// Tasks by number, with the edges that leave them: as many as it takes to fill a batch.
// One seek each: on a composite index, a range is sought by its lower bound alone.
UNWIND $args.numbers AS number
MATCH (t:Task {project_id: $args.project_id, number: number})
USING INDEX SEEK t:Task(project_id, number)
WITH t ORDER BY number
WITH collect(t) AS found
WITH reduce(batch = {rows: [], characters: 0}, t IN found | CASE
  WHEN batch.characters >= $args.characters THEN batch
  ELSE head([row IN [{
    task: [field IN $args.fields | t[field]],
    edges: [(t)-[e:DEPENDS_ON|RELATES_TO]->() | {{edge_row of=e}}]
  }] | {
    rows: batch.rows + [[row.task, row.edges]],
    characters: batch.characters + {{characters_in of=row.task}}
                + reduce(sum = 0, edge IN row.edges | sum + coalesce(size(edge[4]), 0))
  }]) END) AS batch
RETURN batch.rows AS tasks, batch.characters >= $args.characters AS is_full
