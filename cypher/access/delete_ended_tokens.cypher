// Forgets short-lived tokens and sign-in codes once they have ended, since every run makes one.
MATCH (t:Token)
USING INDEX t:Token(digest)
WHERE t.digest IS NOT NULL AND t.maker_id IS NOT NULL
  AND (t.revoked_at IS NOT NULL OR t.expires_at <= $args.now)
DELETE t
