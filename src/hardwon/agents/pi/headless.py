"""Asking pi one question."""

from hardwon.agents.headless import Headless, Job, Launch, Said, records

OFF = ("session", "tools", "extensions", "skills", "prompt-templates", "context-files")
"""MCP is a built-in extension, so it goes with those."""


def _launch(job: Job) -> Launch:
    switches = (f"--no-{name}" for name in OFF)
    return Launch(["--print", "--mode", "json", *switches, "--system-prompt", str(job.instructions)])


def _read(output: str) -> Said:
    reply = [record["message"] for record in records(output) if record["type"] == "message_end"][-1]
    if error := reply.get("errorMessage"):
        return Said(error=error)
    text = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
    return Said(text, reply["usage"]["totalTokens"], finished=reply["stopReason"] != "length")


HEADLESS = Headless(_launch, _read, billed_keys=("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"))
