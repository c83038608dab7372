"""Asking Claude Code one question."""

from hardwon.agents.headless import Headless, Job, Launch, Said, records

COUNTED = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def _launch(job: Job) -> Launch:
    """Not `--bare`, which also turns off the sign-in of a subscription."""
    settings = job.instructions.with_name("settings.json")
    settings.write_text('{"disableAllHooks": true}', encoding="utf-8")
    arguments = ["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"]
    arguments += ["--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
    arguments += ["--settings", str(settings), "--system-prompt-file", str(job.instructions)]
    # With CLAUDECODE, which a hook's process inherits, it takes itself for a nested session.
    return Launch(arguments, {"CLAUDE_CODE_SAFE_MODE": "1", "CLAUDE_CODE_MAX_RETRIES": "2", "CLAUDECODE": ""})


def _read(output: str) -> Said:
    result = [record for record in records(output) if record["type"] == "result"][-1]
    if result["is_error"]:
        return Said(error=result.get("result") or result["subtype"])
    tokens = sum(result["usage"].get(name) or 0 for name in COUNTED)
    return Said(result["result"], tokens, finished=result.get("stop_reason") != "max_tokens")


HEADLESS = Headless(_launch, _read, billed_keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"))
