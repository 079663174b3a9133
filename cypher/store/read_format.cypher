// The database's format version; no row when it is empty.
MATCH (s:Store {name: 'piyaz-gql'})
RETURN s.format AS format
