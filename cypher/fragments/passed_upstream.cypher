// Binds `passed` to the task `of`, and to all that is transparent and next to it upstream. Asking
// for distinct nodes makes the walk prune; it also drops every other variable of the subquery.
MATCH ({{of}}) (()-[:{{needs}}]->(:{{transparent}}))* (passed)
WITH DISTINCT passed
