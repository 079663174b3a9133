// What some tasks, and all that is transparent and next to them upstream, wait for directly: by
// number, as model/waits.py takes it.
{{origins}}
CALL (origins) {
  UNWIND origins AS origin
  MATCH (origin)-[:{{needs}}]->(seed:{{transparent}})
  RETURN collect(DISTINCT seed) AS seeds
}
{{passed_from_many tail=- head=->}}
UNWIND origins + all_passed AS t
WITH DISTINCT t
WITH t, [(t)-[:{{needs}}]->(other) | other] AS others
RETURN collect([
  t.number,
  [other IN others WHERE other:({{transparent}}) | other.number],
  [other IN others WHERE NOT other:({{transparent}}) | other.number],
  any(other IN others WHERE NOT other:({{transparent}}) AND other.status <> 'DONE')
]) AS waits
