"""What every command shares: the store, common options, and the screen."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.text.plain import printable
from hardwon.types.reporting import Reporter

if TYPE_CHECKING:
    from hardwon.store.store import Store

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Batch = Annotated[bool, typer.Option("--batch", help="Read one JSON request a line, and print one reply a line.")]
Project = Annotated[str | None, typer.Option("--project", "-p", help="A project's name.", show_default=False)]
NoEmbed = Annotated[bool, typer.Option("--no-embed", help="Leave embedding to a later `mem embed`.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]

_STYLES = {"bold": "1", "dim": "2", "match": "1;33", "level": "36", "good": "32", "bad": "31"}
_opened: list["Store"] = []


class Request(Struct, frozen=True):
    """One line of `--batch`."""

    text: str
    project: str | None = None
    command: str | None = None
    exit_code: int | None = None


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._warned: set[str] = set()
        self._busy = False

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            say(f"mem: {message}")

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Callable[[int], None]]:
        if self._busy or total == 0 or not sys.stderr.isatty():
            yield lambda amount: None
            return
        from rich.console import Console
        from rich.progress import Progress

        self._busy = True
        try:
            with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
                task = progress.add_task(description, total=total)
                yield lambda amount: progress.advance(task, amount)
        finally:
            self._busy = False


def open_store() -> "Store":
    """The store at `$MEM_HOME`, once for the whole command."""
    from hardwon import features

    if not _opened:
        _opened.append(features.open_store(reporter=TerminalReporter()))
    return _opened[0]


def read_store() -> "Store":
    """For a command that only reads. It first finishes what a killed writer left, if that needs no waiting."""
    from hardwon.errors import LogError
    from hardwon.interfaces.cli.walls import callers_view
    from hardwon.log.lines import NewerEnvelope

    store = open_store()
    store.indexes  # noqa: B018 - without any index, a damaged log is an error
    try:
        store.refresh()
    except NewerEnvelope:
        raise
    except (LogError, OSError) as error:
        store.reporter.warn(f"This answer may lack the latest events. {error}")
    return callers_view(store)


def close_store() -> None:
    while _opened:
        _opened.pop().close()


def say(message: str) -> None:
    """To stderr, which is for everything but results."""
    print(printable(message), file=sys.stderr)


def paint(text: object, style: str = "") -> str:
    """Stored text made safe for a terminal, in one of `_STYLES` unless the output is piped."""
    shown = printable(str(text))
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{shown}\x1b[0m" if style and shown and coloured else shown


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def emit(reply: Any) -> None:
    """Print a Struct or plain values as one line of JSON."""
    print(msgspec.json.encode(reply).decode())


def text_or_stdin(text: str | None) -> str:
    if text is None and sys.stdin.isatty():
        raise HardwonError("Give the text as an argument, or pipe it in.")
    return sys.stdin.read() if text in (None, "-") else text or ""


def answer_batch(reply: Callable[[Request], Any]) -> None:
    """A line that cannot be answered gets `{"error": …}`, so replies stay in step; the exit status is then 1."""
    import json

    failed = False
    for number, line in enumerate(sys.stdin, 1):
        if not line.strip():
            continue
        try:
            try:  # the standard parser, because pasted output can hold halves of surrogate pairs
                request = msgspec.convert(json.loads(line.lstrip("\ufeff")), Request)
            except (ValueError, msgspec.ValidationError, RecursionError) as error:
                raise HardwonError(f'expected an object such as {{"text": "…"}}: {error}') from None
            emit(reply(msgspec.structs.replace(request, text=request.text.encode(errors="replace").decode())))
        except HardwonError as error:
            failed = True
            say(f"mem: line {number}: {error}")
            emit({"error": printable(str(error))})
        sys.stdout.flush()
    if failed:
        raise typer.Exit(1)


def confirm(question: str, yes: bool) -> None:
    """Return only if the user agrees."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise HardwonError("Nothing was changed. To go ahead without being asked, add --yes.")
    if not typer.confirm(question, err=True):
        raise HardwonError("Nothing was changed.")


NodeId = Annotated[str, typer.Argument(metavar="ID", help="A node's id, or the start of it.")]
