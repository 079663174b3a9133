// As passed_upstream, the other way.
MATCH ({{of}}) (()<-[:{{needs}}]-(:{{transparent}}))* (passed)
WITH DISTINCT passed
