// Binds `all_passed` to the transparent nodes in `seeds`, and all that is transparent and next to
// them; `tail` and `head` are the ends of an arrow that points that way. A walk prunes only within
// one start, so they are joined to a node that lives no longer than the statement.
CREATE (root)
FOREACH (seed IN seeds | CREATE (root){{tail}}[:INHERITS]{{head}}(seed))
WITH *
CALL (root) {
  MATCH (root) ((){{tail}}[:{{needs}}]{{head}}(:{{transparent}}))* (passed)
  WITH DISTINCT passed
  RETURN collect(CASE WHEN passed:({{transparent}}) THEN passed END) AS all_passed
}
DETACH DELETE root
WITH *
