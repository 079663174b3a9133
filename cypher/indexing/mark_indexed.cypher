// Lets searches go ahead without catching up, unless a write has come in between.
{{project_locked}}
WITH p WHERE p.has_unindexed AND NOT EXISTS { {{unindexed}} }
SET p.has_unindexed = false
