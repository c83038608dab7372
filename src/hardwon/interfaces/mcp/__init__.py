"""The MCP server. Nothing is imported here, so that `stdio` can greet an agent before the SDK has loaded."""


def __getattr__(name: str) -> object:
    if name != "build_server":
        raise AttributeError(name)
    from hardwon.interfaces.mcp.server import build_server

    return build_server
