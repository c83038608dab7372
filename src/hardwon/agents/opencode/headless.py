"""Asking OpenCode one question."""

import json

from hardwon.agents.headless import Headless, Job, Launch, Said, records


def _launch(job: Job) -> Launch:
    """A title is given, or a second call would make one up. The conversation goes into a database of its own."""
    agent = {"mode": "primary", "prompt": f"{{file:{job.instructions.as_posix()}}}", "permission": {"*": "deny"}}
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps({"agent": {"hardwon": agent}, "share": "disabled", "snapshot": False}),
        "OPENCODE_DB": str(job.instructions.with_name("opencode.db")),
        "OPENCODE_DISABLE_CLAUDE_CODE": "true",
    }
    return Launch(["run", "--pure", "--format", "json", "--agent", "hardwon", "--title", "hardwon"], variables)


def _read(output: str) -> Said:
    *earlier, end = records(output)
    if end["type"] == "error":
        data = end["error"].get("data", {})
        return Said(error=f"{data.get('statusCode', end['error']['name'])} {data.get('message', '')}")
    text = "".join(each["part"]["text"] for each in earlier if each["type"] == "text")
    return Said(text, end["part"]["tokens"].get("total", 0), finished=end["part"]["reason"] != "length")


HEADLESS = Headless(_launch, _read, billed_keys=("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"))
