// Binds `blocker` to each ancestor that parks the task `of`.
WITH {{of}} WHERE {{of}}.parent_number IS NOT NULL
{{ancestors of=of as=blocker}}
WHERE blocker.status IN ['DRAFT', 'CANCELLED'] OR blocker.held_until IS NOT NULL
