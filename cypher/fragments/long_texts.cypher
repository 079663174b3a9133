// The length of some texts of some nodes, and the texts by key unless that is past at_most.
WITH collect([key, node]) AS found,
  sum(reduce(total = 0, name IN $args.texts | total + coalesce(size(node[name]), 0))) AS characters
RETURN characters, CASE
  WHEN characters <= $args.at_most THEN [pair IN found | [pair[0], [name IN $args.texts | pair[1][name]]]]
END AS texts
