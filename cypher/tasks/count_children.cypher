// For each task, how many of its children are in each state.
UNWIND $args.ids AS id
MATCH (t:Task {id: id})
USING INDEX SEEK t:Task(id)
MATCH (t)-[:HAS_CHILD]->(child)
WITH id, child.state AS state, count(*) AS children
RETURN collect([id, state, children]) AS counts
