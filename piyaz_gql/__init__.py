"""piyaz-gql. These modules are not a public API: use the schema, the MCP tools or the CLI."""

__version__ = "0.1.0"
