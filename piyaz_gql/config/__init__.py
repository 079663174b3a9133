"""`piyaz.toml`: the one at the top of a checkout, and the user's own."""
