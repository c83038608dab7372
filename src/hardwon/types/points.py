"""The lines of a brief, and what each applies to."""

from typing import Literal

from msgspec import Struct

Kind = Literal["command", "trap", "rule", "decision", "pitfall", "procedure"]
"""The first two come from tool calls alone."""


class Applies(Struct, frozen=True, omit_defaults=True):
    """When a line is worth telling."""

    files: tuple[str, ...] = ()
    """Files and folders, as they were written."""
    commands: tuple[str, ...] = ()
    """A program with its subcommand, such as `git push`."""
    subjects: tuple[str, ...] = ()
    """Identifiers and topics."""


class Point(Struct, frozen=True):
    """One line of a brief. `mem show`, `mem pin` and `mem drop` take its id."""

    id: str
    kind: Kind
    text: str
    quotes: tuple[str, ...] = ()
    """The cited sentences, verbatim, best first."""
    time: str = ""
    written_by: str = ""
    """The model that wrote the line, if one did."""
    cites: tuple[str, ...] = ()
    """The ids of the evidence (L0) behind it, best first."""
    applies: Applies = Applies()
    standing: str = ""
    """The standing query whose memory (L1) holds it."""
