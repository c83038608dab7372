"""The person's own agent as a chat model: one question to its program, on its own sign-in, that leaves no trace."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from hardwon.agents.registry import AGENTS
from hardwon.errors import Unavailable
from hardwon.models.chat import HEADLESS_AGENTS, Completion, Llm, Message, prompt_tokens
from hardwon.redact import redact
from hardwon.text.plain import clip, count_tokens, one_line, printable

INERT_AT = "\N{FULLWIDTH COMMERCIAL AT}"
"""Agents attach the file that a prompt names as `@path`, tools or no tools. History must not pull files in."""
ADVICE = (
    (r"\b(429|529)\b|rate.?limit|usage limit|quota|overloaded", "It is rate-limited; try again later"),
    (r"\b40[13]\b|\bauth|unauthori[sz]ed|log.?in|sign.?in|api.?key|credential", "Start `{program}` and sign in"),
    (r"unknown (option|argument)|unexpected argument", "Update `{program}`"),
)


class Job(Struct, frozen=True):
    folder: Path
    """The working folder, which is empty."""
    instructions: Path
    """A file beside it, with the system prompt."""


class Launch(Struct, frozen=True):
    arguments: Sequence[str]
    variables: Mapping[str, str] = {}


class Said(Struct, frozen=True):
    text: str = ""
    tokens: int = 0
    error: str = ""
    finished: bool = True


class Headless(Struct, frozen=True):
    """How to ask one agent. Its folder's `headless.py` has this as `HEADLESS`. The prompt goes in on stdin."""

    launch: Callable[[Job], Launch]
    read: Callable[[str], Said]
    """From its stdout."""
    billed_keys: tuple[str, ...] = ()
    """Variables that make it charge an API account where it would have used a subscription."""
    tidy: Callable[[Job], None] | None = None
    """Removes the conversation, for an agent that cannot be told to keep none."""


def _headless(agent: str) -> Headless:
    return AGENTS[agent].module("headless").HEADLESS


def is_installed(agent: str) -> bool:
    """Whether it can be asked on this machine."""
    return agent in HEADLESS_AGENTS and bool(shutil.which(AGENTS[agent].program))


def billing_warning(agent: str) -> str:
    key = next((name for name in _headless(agent).billed_keys if os.environ.get(name)), None)
    return f"{key} is set, so {agent} may bill that API key and not your subscription." if key else ""


def ask_agent(llm: Llm, messages: Sequence[Message]) -> Completion:
    """Raises `Unavailable`, with the cause and the next step, unless the agent answers in time."""
    agent, name = _headless(llm.agent), AGENTS[llm.agent].program
    if not (program := shutil.which(name)):
        raise Unavailable(f"`{name}` is not on the PATH. Install {llm.agent}, or change llm.agent")
    instructions, *asked = (message["content"] for message in messages)
    with tempfile.TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True) as scratch:
        job = Job(Path(scratch).resolve() / "hardwon-call", Path(scratch).resolve() / "instructions.md")
        job.folder.mkdir()
        job.instructions.write_text(instructions, encoding="utf-8")
        launch = agent.launch(job)
        command = [program, *launch.arguments, *(["--model", llm.model] if llm.model else [])]
        try:
            done = _run(command, launch.variables, job, "\n\n".join(asked).replace("@", INERT_AT), llm.timeout)
        except subprocess.TimeoutExpired:
            raise Unavailable(
                f"{llm.agent} did not answer within {llm.timeout:g} seconds, and was stopped. "
                f"See that `{name}` works and is within its usage limit, or raise llm.timeout"
            ) from None
        except OSError as error:
            raise Unavailable(f"{program} could not be started ({error.strerror})") from None
        finally:
            if agent.tidy:
                agent.tidy(job)
    try:
        said = agent.read(done.stdout)
    except (ValueError, LookupError, TypeError, AttributeError):
        said = Said()
    if done.returncode or said.error or not said.text:
        raise Unavailable(_failure(llm.agent, name, said.error, done))
    tokens = said.tokens or prompt_tokens(messages) + count_tokens(said.text)
    return Completion(said.text.replace(INERT_AT, "@"), tokens, finished=said.finished)


def records(output: str) -> Iterator[dict[str, Any]]:
    """The JSON lines among what a program printed."""
    return (json.loads(line) for line in output.split("\n") if line.startswith("{"))


def _run(
    command: Sequence[str], variables: Mapping[str, str], job: Job, prompt: str, seconds: float
) -> subprocess.CompletedProcess[str]:
    """Through files, because a child that outlived the agent would hold a pipe open."""
    given, output, errors = (job.folder.with_name(name) for name in ("stdin", "stdout", "stderr"))
    given.write_text(prompt, encoding="utf-8")
    environment = {**os.environ, "PWD": str(job.folder), "NO_COLOR": "1", **variables}
    with given.open("rb") as stdin, output.open("wb") as stdout, errors.open("wb") as stderr:
        process = subprocess.Popen(
            command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=job.folder, env=environment, start_new_session=True
        )
        try:
            status = process.wait(seconds)
        finally:
            _end_with_children(process)
    printed = (file.read_text(encoding="utf-8", errors="replace") for file in (output, errors))
    return subprocess.CompletedProcess(command, status, *printed)


def _end_with_children(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.poll() is None:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    process.wait()


def _failure(name: str, program: str, error: str, done: subprocess.CompletedProcess[str]) -> str:
    # A JSON record may repeat the prompt, and this message is logged.
    lines = [line for line in printable(done.stderr or done.stdout).splitlines() if line.strip()[:1] not in "{"]
    cause = one_line(printable(error) or " ".join(lines[-3:])) or f"exit status {done.returncode}, and no reply"
    advice = next((text for sign, text in ADVICE if re.search(sign, cause, re.I)), "See that `{program}` works")
    return f"{name} did not answer ({clip(redact(cause), 240)}). {advice.format(program=program)}"
