"""What the agent's wrapper and the command line say about whether a run failed."""

import re

from hardwon.text.shell import jobs_of

CODEX_HEADER = ("Command: ", "Chunk ID: ", "Wall time", "Exit code: ", "Process exited ", "Process running ")
PI_TRAILER = "Command exited with code "


def unwrap(text: str) -> tuple[str, int | None]:
    """Split the command's own output from what Claude Code, Codex or pi put around it, which may name the exit code."""
    if text.startswith("Exit code "):
        first, _, rest = text.partition("\n")
        if (code := _number(first.removeprefix("Exit code "))) is not None:
            return rest, code
    if text.startswith(CODEX_HEADER) and (end := text.find("\nOutput:", 0, 20_000)) >= 0:
        codes = re.findall(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})$", text[:end])
        return text[end + len("\nOutput:") :].removeprefix("\n"), int(codes[-1]) if codes else None
    rest, _, last = text.rstrip().rpartition("\n")
    if last.startswith(PI_TRAILER) and (code := _number(last.removeprefix(PI_TRAILER))) is not None:
        return rest.removeprefix("(no output)"), code
    return text, None


def _number(text: str) -> int | None:
    digits = text.strip().removeprefix("-")
    return int(text) if digits.isascii() and digits.isdigit() and len(digits) < 11 else None


def hides_status(command: str) -> bool:
    """Whether exit code 0 can hide a failure: `make | tail`, `make || true`, `make; echo done`."""
    if not any(mark in command.strip() for mark in "|;\n"):
        return False
    return len(jobs_of(command)) > 1
