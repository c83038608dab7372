"""Record the SDK's replies to the handshake and the lists, after a change to an MCP tool or prompt."""

import asyncio
import json
from pathlib import Path
from typing import Any

from mcp import Client
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from hardwon.features import open_store
from hardwon.interfaces.mcp.server import build_server
from hardwon.interfaces.mcp.stdio import GREETING


def fields(result: Any, *names: str) -> dict[str, Any]:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True, include=set(names) or None)


async def greeting() -> dict[str, Any]:
    async with Client(build_server(lambda _: open_store(), folder="."), mode="legacy") as client:
        return {
            "versions": HANDSHAKE_PROTOCOL_VERSIONS,
            "initialize": {"capabilities": fields(client.server_capabilities), "instructions": client.instructions},
            "lists": {
                "ping": {},
                "tools/list": fields(await client.list_tools(), "tools"),
                "prompts/list": fields(await client.list_prompts(), "prompts"),
                "resources/list": fields(await client.list_resources(), "resources"),
                "resources/templates/list": fields(await client.list_resource_templates(), "resource_templates"),
            },
        }


if __name__ == "__main__":
    Path(GREETING).write_text(json.dumps(asyncio.run(greeting()), indent=1) + "\n", encoding="utf-8")
