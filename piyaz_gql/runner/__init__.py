"""`piyaz-gql work`: from a plan to merged, checked code."""
