"""Planning and making the changes to the files that wire an agent."""

import codecs
import difflib
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from tomlkit.exceptions import TOMLKitError

from hardwon.agents.registry import AGENTS, Agent
from hardwon.agents.wiring.edits import Part, settings_of
from hardwon.agents.wiring.launcher import Launcher
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError
from hardwon.redact import redact
from hardwon.text.plain import clip


class FileChange(Struct, frozen=True):
    """What one file holds and should hold. With a `problem`, the file is to be left alone."""

    agent: str
    part: str
    path: Path
    before: str = ""
    after: str = ""
    problem: str = ""
    optional: bool = False

    @property
    def needed(self) -> bool:
        return self.before != self.after


def choose(names: Sequence[str]) -> list[Agent]:
    """The agents of these names, or without names all that this user has."""
    for name in names:
        if name not in AGENTS:
            raise HardwonError(f'There is no agent "{name}"{did_you_mean(name, AGENTS)}.')
    present = (a for a in AGENTS.values() if os.path.isdir(a.files.home()) or shutil.which(a.program))
    return [AGENTS[name] for name in dict.fromkeys(names)] or list(present)


def has_plugin(agent: Agent) -> bool:
    return getattr(settings_of(agent), "has_plugin", bool)()


def is_wired(agent: Agent) -> bool:
    return has_plugin(agent) or any(change.needed and not change.optional for change in plan(agent, None))


def plan(agent: Agent, launcher: Launcher | None) -> list[FileChange]:
    """The changes that wire `agent` to `launcher`, or with `None` unwire it, to be made in this order."""
    changes: list[FileChange] = []
    for part in settings_of(agent).parts():
        earlier = [change for change in changes if change.path == part.path]
        if not (earlier and earlier[-1].problem):
            change = _plan(agent.name, part, launcher, earlier[-1].after if earlier else None)
            changes = [kept for kept in changes if not (change.problem and kept in earlier)] + [change]
    return changes


def _plan(agent: str, part: Part, launcher: Launcher | None, planned: str | None) -> FileChange:
    try:
        before = _read(part.path).decode("utf-8-sig") if planned is None else planned
        return FileChange(agent, part.name, part.path, before, part.edit(before, launcher), optional=part.optional)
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
