"""The MCP tools: as thin over `operations` as the resolvers are."""
