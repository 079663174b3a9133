"""What `piyaz-gql setup` finds in a repository, and the files that it would write there."""
