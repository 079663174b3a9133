// As step_up, the other way, and without the cancelled tasks.
UNWIND {{of}} AS task
WITH task WHERE EXISTS { (task)<--() }
{{passed_downstream of=task}}
MATCH (passed)<-[e:{{needs}}]-(d:!({{transparent}}))
RETURN collect({d: d, e: e, hop: {{hop}} }) AS {{rows}}, collect(DISTINCT d) AS {{as}}
