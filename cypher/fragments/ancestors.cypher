// Binds `as` to each ancestor of the task `of`, in no order.
MATCH ({{of}})<-[:HAS_CHILD*1..]-({{as}})
WITH DISTINCT {{as}}
