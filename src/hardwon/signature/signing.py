"""From a command's output to its signature."""

import hashlib
from collections import namedtuple

from hardwon.redact import redact
from hardwon.signature import cues, locate
from hardwon.signature.lines import plain, shorten, without_label
from hardwon.signature.masks import normalise
from hardwon.signature.status import hides_status, readers, unwrap

VERSION = 1
"""Raise it whenever some output would sign differently: stored cases are then signed again from their excerpts."""

EXCERPT_CHARACTERS = 4000
KEY_LINES = 3


class Signature(namedtuple("Signature", "signature normalised key_lines")):
    """`signature` is None where the output shows no failure. `key_lines` are as printed, the most telling first."""

    __slots__ = ()
    signature: str | None
    normalised: str
    key_lines: list[str]


def sign(text: str, command: str = "", exit_code: int | None = None) -> Signature:
    """Sign an output. The command and the exit code decide whether it failed, never which signature it gets."""
    body, stated = unwrap(text)
    output = _failure(body, command, stated if exit_code is None else exit_code)
    found = locate.explain(output) if output else []
    if output is None or not found:
        return Signature(None, "", [])
    normalised = "\n".join(_identity(output, found))
    digest = hashlib.sha256("\n".join(sorted(normalised.split("\n"))).encode("utf-8", "replace")).hexdigest()
    others = [n for n in locate.ranked(output) if output.weight(n) >= cues.VERDICT]
    lines = dict.fromkeys(redact(output[number].strip()) for number in [*found, *others[:KEY_LINES]])
    return Signature(digest[:16], normalised, list(lines)[: max(KEY_LINES, len(found))])


def excerpt(text: str, command: str = "", exit_code: int | None = None) -> str:
    """A few KB of an output that sign as all of it does, with enough context for a later version to sign again."""
    body, stated = unwrap(text)
    body = _narrow(body)
    return f"Exit code {stated}\n{body}" if exit_code is None and stated is not None else body


def _failure(body: str, command: str, exit_code: int | None) -> locate.Output | None:
    """The output to sign, if the run failed."""
    if exit_code == 0 and not hides_status(command):
        return None
    programs = readers(command) if command else []
    if programs:
        # What a reader prints is someone else's text. Only its own complaint, such as `cat: x: No such file`, counts.
        own = (*(f"{program}: " for program in programs), *(("fatal: ", "error: ") if exit_code else ()))
        if exit_code == 0 or not any(start in body for start in (*own, "not found", "No such file") if exit_code or start in own):
            return None
    output = locate.Output(_narrow(body))
    return output if exit_code or locate.shows_failure(output) else None


def _narrow(body: str) -> str:
    """The part of a long output that is signed. Signing only ever sees this, so an excerpt signs the same."""
    text = locate.failing_step(plain(body)).strip("\n")
    if len(text) <= EXCERPT_CHARACTERS:
        return text
    output = locate.Output(text)
    found, last = locate.explain(output), len(output) - 1
    verdicts = [n for n in locate.ranked(output) if output.weight(n) == cues.VERDICT][:1]
    wanted = [*found, *verdicts]
    for number in found:
        wanted += [*output.after(number, 3), *output.before(number, 2)]
    wanted += range(min(found, default=0), min(max(found, default=0), min(found, default=0) + 30))
    wanted += [*output.before(last + 1, 6), *(n for number in found for n in (*output.after(number, 16), *output.before(number, 8)))]
    kept, room = {}, EXCERPT_CHARACTERS
    for number in wanted:
        line = shorten(output[number])
        if number not in kept and len(line) + 3 <= room:
            kept[number] = line
            room -= len(line) + 3
    return "\n".join(line if n == 0 or n - 1 in kept else f"…\n{line}" for n, line in sorted(kept.items())).strip("\n")


def _identity(output: locate.Output, found: list[int]) -> list[str]:
    """The normalised lines, less those that only repeat another."""
    lines = [_message(redact(output[number])) for number in found]
    words = [set(line.lower().replace(":", " ").split()) - {"*"} for line in lines]
    return [
        line
        for i, line in enumerate(lines)
        if not any(words[i] < other or (words[i] == other and j < i) for j, other in enumerate(words))
    ]


def _message(line: str) -> str:
    """A message with a subject is the same failure in any file. One without keeps its file's name."""
    line = without_label(line)
    if cues.is_located(line) and locate.names_something(line):
        line = line.partition(" ")[2]
    return normalise(line)
