// Sets the format version, or the count of projects ever made.
MATCH (s:Store {name: 'piyaz-gql'})
SET s += $args.changes
