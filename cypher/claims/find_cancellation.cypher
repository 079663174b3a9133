// Whether a call has been given up since it started.
MATCH (s:Store {name: 'piyaz-gql'})
USING INDEX SEEK s:Store(name)
WITH coalesce(s.cancelled_keys, []) AS keys, coalesce(s.cancelled_times, []) AS times
RETURN any(n IN range(0, size(keys) - 1) WHERE keys[n] = $args.key AND times[n] >= $args.since) AS found
