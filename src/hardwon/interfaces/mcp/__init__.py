"""The MCP server. Nothing is imported here, so that `stdio` can greet an agent before the SDK has loaded."""
