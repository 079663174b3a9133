// Deletes a batch of a hidden project's tasks, events and runs. A report of runs that was under
// way when the project was hidden ends first.
{{ledger_locked of=$args.id}}
SET ledger = {project_id: $args.id}
WITH ledger
CALL () {
  MATCH (n:Task {project_id: $args.id})
  USING INDEX SEEK n:Task(project_id, number)
  WHERE n.number > 0
  RETURN n LIMIT 500
  UNION ALL
  MATCH (n:Event {project_id: $args.id})
  USING INDEX SEEK n:Event(project_id, revision)
  WHERE n.revision > 0
  RETURN n LIMIT 2000
  UNION ALL
  MATCH (n:Run {project_id: $args.id})
  USING INDEX SEEK n:Run(project_id, rank)
  WHERE n.rank < 0
  RETURN n LIMIT 250
  UNION ALL
  MATCH (n:RunTotal {project_id: $args.id})
  USING INDEX SEEK n:RunTotal(project_id, key)
  WHERE n.key >= ''
  RETURN n LIMIT 2000
}
OPTIONAL MATCH (start:Start {id: n.id})
DETACH DELETE n, start
RETURN count(*) AS deleted
