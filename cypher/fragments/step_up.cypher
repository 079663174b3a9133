// One hop upstream of the tasks in the list `of`: a row in `rows` for each way to each task, the
// cancelled ones on the way included, and in `as` the tasks that the next hop starts from.
UNWIND {{of}} AS task
WITH task WHERE EXISTS { (task)-->() }
{{passed_upstream of=task}}
MATCH (passed)-[e:{{needs}}]->(d:!Start)
RETURN collect({d: d, e: e, hop: {{hop}} }) AS {{rows}},
       collect(DISTINCT CASE WHEN NOT d:Cancelled THEN d END) AS {{as}}
