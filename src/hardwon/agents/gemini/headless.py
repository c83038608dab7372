"""Asking Gemini CLI one question."""

import json
import os
import shutil
from pathlib import Path

from hardwon.agents.headless import Headless, Job, Launch, Said, records

TOOL = "list_directory"
"""It sees only the empty folder. With no tool at all the request has an empty list, which the API may refuse."""
SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "tools": {"core": [TOOL]},
    "context": {"includeDirectoryTree": False},
    "experimental": {"enableAgents": False, "autoMemory": False},
    "general": {"maxAttempts": 2},
}
POLICY = f"""rule = [
  {{toolName = "{TOOL}", decision = "allow", priority = 999}},
  {{toolName = "*", decision = "deny", priority = 998}},
]
"""


def _launch(job: Job) -> Launch:
    """The settings are the workspace's, which outrank the person's and leave an administrator's in force."""
    (job.folder / ".gemini").mkdir()
    (job.folder / ".gemini/settings.json").write_text(json.dumps(SETTINGS), encoding="utf-8")
    policy = job.instructions.with_name("policy.toml")
    policy.write_text(POLICY, encoding="utf-8")
    arguments = ["--output-format", "stream-json", "--policy", str(policy), "--extensions", "none"]
    arguments += ["--allowed-mcp-server-names", "no-such-server"]
    variables = {"GEMINI_SYSTEM_MD": str(job.instructions), "GEMINI_CLI_TRUST_WORKSPACE": "true", "NO_BROWSER": "true"}
    return Launch(arguments, variables)


def _read(output: str) -> Said:
    *earlier, end = records(output)
    if end["status"] != "success":
        return Said(error=end["error"]["message"])
    text = "".join(each["content"] for each in earlier if each["type"] == "message" and each["role"] == "assistant")
    return Said(text, end["stats"]["total_tokens"])


def _tidy(job: Job) -> None:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")
    for marker in list(home.glob(f"*/{job.folder.name}*/.project_root")):
        if Path(marker.read_text(encoding="utf-8").strip()) == job.folder:
            shutil.rmtree(marker.parent, ignore_errors=True)


HEADLESS = Headless(_launch, _read, billed_keys=("GEMINI_API_KEY", "GOOGLE_API_KEY"), tidy=_tidy)
