// Creates or revokes an access token. Only a digest of its secret is stored.
MERGE (t:Token {digest: $args.token.digest})
SET t = $args.token
