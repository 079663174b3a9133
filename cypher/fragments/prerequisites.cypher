// Binds `as` to each effective prerequisite of the task `of`, once for each way in.
{{passed_upstream of=of}}
MATCH (passed)-[:{{needs}}]->({{as}}:!({{transparent}}))
