"""The `agents` section of the config."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from hardwon.agents.defaults import DEFAULT_OPTIONS
from hardwon.config import Config


class AgentOptions(Struct, frozen=True, forbid_unknown_fields=True):
    all_projects: bool = DEFAULT_OPTIONS["all_projects"]
    """Let hooks and MCP answer from other projects than the current one."""
    brief: bool = DEFAULT_OPTIONS["brief"]
    ingest: bool = DEFAULT_OPTIONS["ingest"]


def agent_options(config: Config) -> AgentOptions:
    return config.section("agents", AgentOptions)


def parse_options(home: str) -> dict[str, bool]:
    return asdict(agent_options(Config(Path(home))))
