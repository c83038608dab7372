"""Which files wire each agent, and planning and making the changes to them."""

import codecs
import difflib
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from tomlkit.exceptions import TOMLKitError

from hardwon.config import did_you_mean
from hardwon.errors import HardwonError
from hardwon.interfaces.install import settings
from hardwon.interfaces.install.launcher import Launcher
from hardwon.redact import redact
from hardwon.text.plain import clip


class Part(Struct, frozen=True):
    name: str
    path: Path
    edit: Callable[[str, Launcher | None], str]


class Agent(Struct, frozen=True):
    name: str
    program: str
    folder: Path
    parts: tuple[Part, ...]
    next_step: str

    def is_present(self) -> bool:
        return self.folder.is_dir() or shutil.which(self.program) is not None


class FileChange(Struct, frozen=True):
    """What one file holds and should hold. With a `problem`, the file is to be left alone."""

    agent: str
    part: str
    path: Path
    before: str = ""
    after: str = ""
    problem: str = ""

    @property
    def needed(self) -> bool:
        return self.before != self.after


def known_agents() -> list[Agent]:
    claude, codex = _folder("CLAUDE_CONFIG_DIR", "~/.claude"), _folder("CODEX_HOME", "~/.codex")
    pi = _folder("PI_CODING_AGENT_DIR", "~/.pi/agent")
    claude_parts = (
        Part("hooks", claude / "settings.json", partial(settings.hooks_json, "claude-code")),
        Part("MCP server", _folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json", settings.mcp_json),
    )
    codex_parts = (
        Part("hooks", codex / "hooks.json", partial(settings.hooks_json, "codex")),
        Part("MCP server", codex / "config.toml", settings.mcp_toml),
    )
    pi_parts = (Part("extension", pi / "extensions" / "hardwon.ts", settings.pi_extension),)
    return [
        Agent("claude-code", "claude", claude, claude_parts, "Restart Claude Code."),
        Agent(
            "codex", "codex", codex, codex_parts, "Codex skips a new or changed hook until you trust it: open /hooks."
        ),
        Agent("pi", "pi", pi, pi_parts, "Restart pi."),
    ]


def _folder(variable: str, default: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


def choose(names: Sequence[str]) -> list[Agent]:
    """The agents of these names, or without names all that this user has."""
    agents = {agent.name: agent for agent in known_agents()}
    for name in names:
        if name not in agents:
            raise HardwonError(f'There is no agent "{name}"{did_you_mean(name, agents)}.')
    return [agents[name] for name in dict.fromkeys(names)] or [agent for agent in agents.values() if agent.is_present()]


def plan(agent: Agent, launcher: Launcher | None) -> list[FileChange]:
    """The changes that wire `agent` to `launcher`, or with `None` unwire it. Nothing is written."""
    return [_plan(agent.name, part, launcher) for part in agent.parts]


def _plan(agent: str, part: Part, launcher: Launcher | None) -> FileChange:
    try:
        before = _read(part.path).decode("utf-8-sig")
        return FileChange(agent, part.name, part.path, before, part.edit(before, launcher))
    except OSError as error:
        problem = f"it cannot be read ({error.strerror})"
    except UnicodeError:
        problem = "it is not UTF-8"
    except (ValueError, RecursionError, TOMLKitError) as error:
        problem = str(error)
    return FileChange(agent, part.name, part.path, problem=problem)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def apply(change: FileChange) -> FileChange:
    """Make a planned change, and return it with a `problem` if that did not work."""
    try:
        if change.needed:
            _write(change)
    except OSError as error:
        return FileChange(change.agent, change.part, change.path, problem=f"it cannot be written ({error.strerror})")
    return change


def _write(change: FileChange) -> None:
    """Settings are often links into a repository of dotfiles, and may hold keys: the link and the mode stay."""
    target, current = change.path.resolve(), _read(change.path)
    if current.decode("utf-8-sig", "replace") != change.before:
        raise OSError(0, "the agent changed it meanwhile")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(0, "it is read-only")
    if not change.after and not change.path.is_symlink():
        target.unlink()
        return
    after = change.after or ("{}\n" if target.suffix == ".json" else "")
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(after.encode("utf-8-sig" if current.startswith(codecs.BOM_UTF8) else "utf-8"))
            file.flush()
            os.fsync(descriptor)
        if target.exists():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)


def differences(change: FileChange) -> list[str]:
    """The lines that come and go. The others are the user's, and may hold keys."""
    lines = list(difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=0, lineterm=""))
    return [clip(redact(line), 200) for line in lines[2:] if not line.startswith("@@")]
