"""Asking Codex one question."""

import os
import tomllib
from pathlib import Path

from hardwon.agents.headless import Headless, Job, Launch, Said, records

FEATURES_OFF = (
    *("hooks", "plugins", "apps", "memories", "shell_tool", "shell_snapshot", "unified_exec", "view_image"),
    *("multi_agent", "goals", "sleep_tool", "image_generation", "browser_use", "computer_use", "tool_suggest"),
    "unbounded_connection_retries",
)


def _launch(job: Job) -> Launch:
    """Features go off by `--config`, because `--disable` refuses a name that the installed version lacks."""
    settings = [f"features.{name}=false" for name in FEATURES_OFF]
    settings += [f"mcp_servers.{name}.enabled=false" for name in _mcp_servers()]
    settings += ["web_search=disabled", "notify=[]", "agents.enabled=false", "project_doc_max_bytes=0"]
    settings += ["skills.include_instructions=false", f"model_instructions_file={job.instructions}"]
    arguments = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    return Launch([*arguments, *(word for setting in settings for word in ("--config", setting))])


def _mcp_servers() -> list[str]:
    """No one switch turns them all off."""
    config = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    try:
        return list(tomllib.loads(config.read_text(encoding="utf-8-sig")).get("mcp_servers", ()))
    except (OSError, ValueError):  # Codex itself will say what is wrong with the file.
        return []


def _read(output: str) -> Said:
    *earlier, end = records(output)
    if end["type"] != "turn.completed":
        return Said(error=end.get("error", end)["message"])
    texts = [each["item"]["text"] for each in earlier if each.get("item", {}).get("type") == "agent_message"]
    return Said(texts[-1], end["usage"]["input_tokens"] + end["usage"]["output_tokens"])


HEADLESS = Headless(_launch, _read, billed_keys=("CODEX_API_KEY",))
