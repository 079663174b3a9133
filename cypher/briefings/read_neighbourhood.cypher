// All that a context is made from, in one round trip. Texts stop just past the budget, and so do
// lists, so a task with thousands of neighbours sends little more than any other.
UNWIND $args.keys AS key
MATCH (t:Task)
USING INDEX SEEK t:Task(id)
USING INDEX SEEK t:Task(ref)
WHERE t.id = key OR t.ref = key
MATCH (p:Project {id: t.project_id})
USING INDEX SEEK p:Project(id)
// The revision is read first, so that the document reflects at least that much.
WITH key, t, p, p.revision AS revision, $args.max_bytes + 1 AS cap,
     t.status IN $args.upstream_statuses AS upstream
CALL (t, cap, upstream) {
  // Each row is a task `d`, with the edges that put it on one side of `t`.
  CALL (t, upstream) {
    WITH t WHERE upstream
    CALL (t) {
      MATCH (t) (()-[:DEPENDS_ON]->(:Cancelled))* (passed)
      WITH DISTINCT passed MATCH (passed)-[e:DEPENDS_ON]->(d) RETURN d, 1 AS hop, e
      UNION ALL
      MATCH (t)-[e:RELATES_TO]-(d) WHERE d.status = 'CANCELLED' RETURN d, 1 AS hop, e
      UNION ALL
      MATCH (t) (()-[:DEPENDS_ON]->(:Cancelled))* (passed)
      WITH DISTINCT passed MATCH (passed)-[:DEPENDS_ON]->(near:!Cancelled)
      WHERE EXISTS { (near)-[:DEPENDS_ON]->() }
      WITH DISTINCT near
      MATCH (near) (()-[:DEPENDS_ON]->(:Cancelled))* (passed)
      WITH DISTINCT passed MATCH (passed)-[e:DEPENDS_ON]->(d)
      WITH d, collect(e) AS edges
      CALL (d, edges) {
        UNWIND edges AS edge RETURN d AS next, 2 AS hop, edge
        UNION ALL
        WITH d WHERE NOT d:Cancelled
        MATCH (d) (()-[:DEPENDS_ON]->(:Cancelled))* (passed)
        WITH DISTINCT passed MATCH (passed)-[e:DEPENDS_ON]->(next)
        // A cancelled task past hop 2 is not part of the walk, so its notes are not shown.
        RETURN next, 3 AS hop, CASE WHEN NOT passed:Cancelled THEN e END AS edge
      }
      RETURN next AS d, hop, edge AS e
    }
    RETURN 'upstream' AS side, d, min(hop) AS hop, collect(DISTINCT e) AS edges
    UNION ALL
    WITH t WHERE $args.downstream
    MATCH (t) (()<-[:DEPENDS_ON]-(:Cancelled))* (passed)
    WITH DISTINCT passed MATCH (passed)<-[e:DEPENDS_ON]-(d:!Cancelled)
    CALL (d, e) {
      RETURN d AS next, 1 AS hop, e AS edge
      UNION ALL
      WITH d WHERE EXISTS { (d)<-[:DEPENDS_ON]-() }
      MATCH (d) (()<-[:DEPENDS_ON]-(:Cancelled))* (passed)
      WITH DISTINCT passed MATCH (passed)<-[edge:DEPENDS_ON]-(next:!Cancelled)
      RETURN next, 2 AS hop, edge
    }
    RETURN 'dependents' AS side, next AS d, min(hop) AS hop, collect(DISTINCT edge) AS edges
    UNION ALL
    WITH t WHERE $args.dependencies
    MATCH (t)-[e:DEPENDS_ON]-(d)
    RETURN CASE WHEN startNode(e) = t THEN 'edges 1' ELSE 'edges 2' END AS side, d, 1 AS hop,
           [e] AS edges
    UNION ALL
    WITH t WHERE $args.related
    MATCH (t)-[e:RELATES_TO]-(d)
    RETURN 'edges 3' AS side, d, 1 AS hop, [e] AS edges
  }
  UNWIND CASE
    WHEN side STARTS WITH 'edges' THEN ['edges']
    WHEN side = 'dependents' THEN ['dependents']
    WHEN hop = 3 THEN CASE WHEN NOT d:Cancelled THEN ['further'] END
    WHEN d:Cancelled THEN ['abandoned']
    WHEN hop = 1 AND d.status <> 'DONE' THEN ['prerequisites', 'blockers']
    ELSE ['prerequisites'] END AS list
  WITH list, d, hop, edges ORDER BY side, hop, d.number
  WITH list, collect([d, hop, edges]) AS entries
  // Past the first 20, an entry is shown whole or not at all, but for its hop-2 texts. So the
  // list can stop where the least that those entries take is more than the budget.
  WITH list, entries, list IN ['prerequisites', 'abandoned'] AS with_work, CASE
    WHEN list = 'further' THEN 0
    WHEN size(entries) <= 20 THEN 20
    ELSE reduce(sum = [0, 0], entry IN entries[..cap / 16 + 1] | CASE
      WHEN sum[1] > cap AND sum[0] >= 20 THEN sum
      ELSE [sum[0] + 1, sum[1] + 16 + size(entry[0].title) + CASE
        WHEN entry[1] > 1 OR list = 'blockers' THEN 0
        WHEN list IN ['prerequisites', 'abandoned'] AND entry[0].status IN ['DONE', 'CANCELLED']
          THEN size(entry[2][0].note) + coalesce(size(entry[0].execution_record), 0)
        ELSE size(entry[2][0].note) END] END)[0] END AS needed
  RETURN collect([list, size(entries), [entry IN entries[..needed] | [
    entry[0].number, entry[0].title, entry[0].status, entry[1],
    [e IN CASE WHEN list = 'blockers' THEN [] ELSE entry[2] END |
     [startNode(e).number, endNode(e).number, type(e), left(e.note, cap)]]
  ] + CASE
    WHEN with_work AND entry[0].status IN ['DONE', 'CANCELLED'] THEN
      [left(entry[0].execution_record, cap), entry[0].pr_url, entry[0].decision_texts]
    WHEN with_work THEN [null, null, entry[0].decision_texts]
    WHEN list = 'dependents' AND entry[1] = 1 AND $args.specs THEN
      [null, null, null, left(entry[0].description, cap), entry[0].criterion_texts]
    ELSE [] END]]) AS lists
}
RETURN collect([
  key,
  [field IN $args.fields | t[field]] + [field IN $args.texts | left(t[field], cap)],
  lists, revision, p.identifier, p.title,
  CASE WHEN $args.project THEN left(p.description, cap) ELSE '' END,
  CASE WHEN $args.dependencies THEN [
    COUNT { (t)-[:DEPENDS_ON]->() }, COUNT { (t)<-[:DEPENDS_ON]-() }, COUNT { (t)-[:RELATES_TO]-() }
  ] ELSE [] END
]) AS tasks
