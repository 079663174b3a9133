"""piyaz-gql. These modules are not a public API: use the schema, the MCP tools or the CLI."""

__version__ = "0.2.0"
