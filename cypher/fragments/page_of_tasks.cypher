// From rows of a task `t` in the order of their `key`: how many there are, and one page.
WITH collect([key, t]) AS found
RETURN size(found) AS total,
       [row IN [row IN found WHERE row[0] > $args.after][..$args.limit] |
        [row[0], [field IN $args.fields | row[1][field]]]] AS tasks
