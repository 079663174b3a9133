"""The graph page and GraphiQL."""
