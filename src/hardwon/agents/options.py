"""The `agents` section of the config."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from hardwon.agents.defaults import DEFAULT_OPTIONS
from hardwon.config import Config


class AgentOptions(Struct, frozen=True, forbid_unknown_fields=True):
    all_projects: bool = DEFAULT_OPTIONS["all_projects"]
    """Let hooks and MCP answer from other projects than the current one."""
    brief: bool = DEFAULT_OPTIONS["brief"]
    subagents: bool = DEFAULT_OPTIONS["subagents"]
    """Give subagents the brief too."""
    prompts: bool = DEFAULT_OPTIONS["prompts"]
    files: bool = DEFAULT_OPTIONS["files"]
    fixes: bool = DEFAULT_OPTIONS["fixes"]
    budget: Annotated[int, Meta(ge=0)] = DEFAULT_OPTIONS["budget"]
    """The tokens that hooks may add to one conversation, at all of those moments together."""
    ingest: bool = DEFAULT_OPTIONS["ingest"]
    scripted_prompts: Literal["script", "person"] = DEFAULT_OPTIONS["scripted_prompts"]
    """Whose words the prompt of a non-interactive run is."""


def agent_options(config: Config) -> AgentOptions:
    return config.section("agents", AgentOptions)


def parse_options(home: str) -> dict[str, Any]:
    return asdict(agent_options(Config(Path(home))))
