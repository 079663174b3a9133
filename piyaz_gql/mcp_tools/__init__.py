"""The MCP tools: as thin over `network` as the resolvers are."""
