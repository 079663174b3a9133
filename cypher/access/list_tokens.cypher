// Every access token, revoked ones too: once one has been created, --no-auth has no effect.
MATCH (t:Token)
USING INDEX t:Token(digest)
WHERE t.digest IS NOT NULL
WITH t ORDER BY t.name
RETURN collect(properties(t)) AS tokens
