// Each of `words` is a task's id and its properties for search. No stamp rises, as nobody sees them.
UNWIND $args.words AS given
MATCH (t:Task {id: given[0]})
USING INDEX SEEK t:Task(id)
SET t += given[1]
