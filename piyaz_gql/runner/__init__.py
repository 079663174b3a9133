"""`piyaz-gql work`: runs coding agents on a project's tasks, and lands what they build."""
