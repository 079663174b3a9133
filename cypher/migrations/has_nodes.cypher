// Whether the database holds anything at all, ours or another program's.
RETURN EXISTS { () } AS has_nodes
