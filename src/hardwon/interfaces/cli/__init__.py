"""The command line. Only the module of the command that is run gets imported."""

import errno
import importlib
import io
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated

import typer

from hardwon.errors import HardwonError, IndexDamaged
from hardwon.interfaces.cli.terminal import close_store, open_store, say

COMMANDS = {
    "Every day": "ingest:ingest search:query failures:context brief:brief curate:curate notes:remember",
    "Set up": "demo:demo status:status status:help agents:install agents:uninstall agents:doctor",
    "Look closer": "show:show show:why timeline:recent failures:cases signature:signature gates:ask "
    "hooks:told stats:stats show:export",
    "Correct": "brief:review notes:correct notes:pin notes:drop failures:feedback upkeep:forget notes:standing "
    "projects:project ingest:pause ingest:resume",
    "Docs, playbooks and skills": "sources:ref sources:source matching:catalog matching:match matching:skill",
    "Agents and teams": "hooks:hook hooks:mcp server:serve server:token team:push team:pull "
    "agent_manager:agent-manager",
    "Keep the store": "upkeep:verify upkeep:rebuild ingest:embed upkeep:merge upkeep:repair",
    "Measure and train": "search:eval gates:gate gates:regate labels:label training:train",
}
"""The panels of `mem help`, each command as MODULE:NAME. The module holds a function or a Typer of that name."""
EVERYDAY = (
    "install",
    "ingest",
    "brief",
    "review",
    "curate",
    "remember",
    "query",
    "context",
    "recent",
    "forget",
    "doctor",
)
"""What `mem --help` lists."""

_PLACES = {
    item.split(":")[1]: (item.split(":")[0], panel) for panel, items in COMMANDS.items() for item in items.split()
}
_ADVICE = {
    errno.ENOSPC: "Free some space and run the command again; nothing that was committed is lost.",
    errno.EROFS: "Make it writable, or point MEM_HOME elsewhere.",
    errno.EACCES: "Check its permissions.",
}


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status. Whatever a user can cause ends in a message, not a traceback."""
    sys.stdin = sys.stdin or io.StringIO()  # it is None if the caller closed it
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    # No option's name holds a space, so `mem context "--- FAIL: TestPay"` gives text.
    arguments = [f" {word}" if word[:1] == "-" and " " in word.partition("=")[0] else word for word in arguments]
    arguments = arguments or ["status"]
    names = arguments[:1] if arguments[0] in _PLACES else EVERYDAY if arguments[0].startswith("-") else _PLACES
    try:
        try:
            application([name for name in names if name in _PLACES], panels=False)(arguments, "mem")
        except IndexDamaged as damage:
            open_store().heal(damage)
            raise HardwonError("The index is whole again. Run the command once more.") from None
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except HardwonError as error:
        return _fail(str(error))
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not error.filename:  # from os.getcwd
            return _fail("The current folder no longer exists. Change to another.")
        where = f": {error.filename}" if error.filename else ""
        return _fail(f"{error.strerror or error}{where}. {_ADVICE.get(error.errno or 0, '')}".strip())
    except MemoryError:
        return _fail("Out of memory. Nothing that was committed is lost.")
    finally:
        close_store()
    return 0


def application(names: Iterable[str] = _PLACES, *, panels: bool = True) -> typer.Typer:
    app = typer.Typer(
        help="A memory for coding and ops agents. Start with `mem demo`, then `mem install`.",
        epilog="`mem help` lists every command. `mem` alone says where things stand.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_options)
    for name in names:
        module, panel = _PLACES[name]
        command = getattr(importlib.import_module(f"{__name__}.{module}"), name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel if panels else None)
        else:
            app.command(name, rich_help_panel=panel if panels else None)(command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hardwon {version('hardwon')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _fail(message: str) -> int:
    say(f"mem: {message}")
    return 1
