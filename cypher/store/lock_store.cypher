// Takes the one lock that is not a project's: for migrations, identifiers and token names.
MERGE (s:Store {name: 'piyaz-gql'})
SET s.lock = true
WITH s
REMOVE s.lock
RETURN s.format AS format, s.projects_made AS projects_made, datetime.realtime().epochMillis AS now
