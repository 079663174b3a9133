// The database's format version, and while it is being migrated, the one that its data has reached.
// No row when it is empty.
MATCH (s:Store {name: 'piyaz-gql'})
RETURN s.format AS format, s.migrated_to AS migrated_to
