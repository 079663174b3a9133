"""The GraphQL schema: types, loaders and query limits, over `operations`."""
