"""A client that was written against release 0.1's OpenAPI and MCP schemas keeps working."""

import asyncio
import json
from pathlib import Path

from mcp import Client
from support.team import Served, new_store

from hardwon.interfaces.mcp.server import build_server

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"
PROSE = ("description", "summary", "title", "version")


def flat(value, document, path=(), seen=()):
    """Each leaf as (path, value), with references followed, so that a schema may change its name."""
    if isinstance(value, dict) and (target := value.get("$ref")):
        if target not in seen:
            yield from flat(document["components"]["schemas"][target.split("/")[-1]], document, path, (*seen, target))
    elif isinstance(value, dict):
        for key, item in value.items():
            if not ((key in PROSE and isinstance(item, str)) or (key == "type" and "enum" in value)):
                yield from flat(item, document, (*path, key), seen)
    elif isinstance(value, list):
        for item in value:
            yield from flat(item, document, (*path, item.get("name", "") if isinstance(item, dict) else ""), seen)
    else:
        yield path, value


def broken(old, new):
    """What is gone or changed, and what a request must newly hold."""
    places = {path[:depth] for path, _ in old for depth in range(len(path))}
    demands = {(path, value) for path, value in new - old if "required" in path and "responses" not in path and value}
    return (old - new) | {(path, value) for path, value in demands if path[: path.index("required")] in places}


def test_every_route_parameter_and_field_is_still_there(home):
    released = json.loads((RELEASED / "openapi.json").read_bytes())
    with Served(new_store(home)) as server:
        today = server.get("/openapi.json").json()
    assert broken(set(flat(released["paths"], released)), set(flat(today["paths"], today))) == set()


def test_every_mcp_tool_takes_what_it_took():
    async def tools():
        async with Client(build_server(lambda call: None)) as client:
            return {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}

    released = json.loads((RELEASED / "mcp.json").read_bytes())
    assert broken(set(flat(released, {})), set(flat(asyncio.run(tools()), {}))) == set()


def test_a_lost_field_and_a_new_demand_are_noticed():
    old = set(flat({"tool": {"properties": {"k": {"type": "integer"}}}}, {}))
    assert broken(old, set(flat({"tool": {"properties": {}}}, {})))
    assert broken(old, old | set(flat({"tool": {"required": ["k"]}}, {})))
    assert not broken(old, old | set(flat({"other": {"required": ["k"]}}, {})))
