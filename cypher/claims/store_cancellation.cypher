// Notes a call that its client gave up, among the last few. The first SET takes the lock.
MATCH (s:Store {name: 'piyaz-gql'})
USING INDEX SEEK s:Store(name)
SET s.cancelled_last_at = timestamp()
SET s.cancelled_keys = ([$args.key] + coalesce(s.cancelled_keys, []))[..$args.kept],
  s.cancelled_times = ([timestamp()] + coalesce(s.cancelled_times, []))[..$args.kept]
