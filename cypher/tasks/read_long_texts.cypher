// The length of some texts of some tasks, and the texts themselves unless that is past at_most.
UNWIND $args.ids AS id
MATCH (t:Task {id: id})
USING INDEX t:Task(id)
WITH collect(t) AS tasks,
  sum(reduce(total = 0, name IN $args.texts | total + coalesce(size(t[name]), 0))) AS characters
RETURN characters, CASE
  WHEN characters <= $args.at_most THEN [t IN tasks | [t.id, [name IN $args.texts | t[name]]]]
END AS texts
