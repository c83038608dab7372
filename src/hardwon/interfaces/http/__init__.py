"""`mem serve`: the API, MCP over HTTP and the web page. All but `settings` and `tokens` need the `server` extra."""
