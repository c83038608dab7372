"""Ways in: the command line, hooks, MCP and HTTP. They parse, call and render."""
