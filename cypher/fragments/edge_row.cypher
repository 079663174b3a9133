// The edge `of`, as `read_edge` takes it.
[{{of}}.id, {{of}}.project_id, {{of}}.number, type({{of}}), {{of}}.note, {{of}}.created_at,
 startNode({{of}}).id, endNode({{of}}).id, startNode({{of}}).ref, endNode({{of}}).ref]
