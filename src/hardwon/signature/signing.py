"""From a command's output to its signature."""

import hashlib
from collections import namedtuple
from functools import lru_cache

from hardwon.redact import redact
from hardwon.signature import cues
from hardwon.signature.lines import is_routine, plain, without_label
from hardwon.signature.locate import explain, names_something, ranked, runners_up, shows_failure, stands_alone
from hardwon.signature.masks import normalise
from hardwon.signature.output import Output, failing_hook, failing_steps, unboxed
from hardwon.signature.rules import EMPTY_WORDS, SURE, TEST, VERDICT
from hardwon.signature.status import hides_status, unwrap
from hardwon.text.shell import jobs_of, readers

VERSION = 2
"""Raise it whenever some output would sign differently: stored cases are then signed again from their excerpts."""

_COMPLAINTS = ("fatal: ", "error: ", "not found", "o such file", "parse error", "no matches found", "not recognized")
EXCERPT_CHARACTERS = 4000
TABLE_TABS = 3
SHORTEST_KEY_LINE = 10
"""A bare `Error:` tells a reader nothing."""


class Signature(namedtuple("Signature", "signature normalised key_lines vague", defaults=[False])):
    """`signature` is None where the output shows no failure. `key_lines` are as printed, the most telling first.

    A `vague` output says that something failed and not what (`2 failed`, cut by `| tail -1`), so no fix fits it.
    """

    __slots__ = ()
    signature: str | None
    normalised: str
    key_lines: list[str]
    vague: bool


def sign(text: str, command: str = "", exit_code: int | None = None, *, suspects: bool = True) -> Signature:
    """Sign an output. The command and the exit code decide whether it failed, never which signature it gets.

    Without `suspects` the key lines are only those that were signed.
    """
    body, stated = unwrap(text)
    exit_code = stated if exit_code is None else exit_code
    if not _may_have_failed(body, command, exit_code) or not (exit_code or cues.may_prove_failure(body)):
        return Signature(None, "", [])
    whole, output = _read(body)
    found = explain(output) if exit_code or shows_failure(output) else []
    if not found:
        return Signature(None, "", [])
    identity = _identity(output, found)
    digest = hashlib.sha256("\n".join(sorted(identity)).encode("utf-8", "replace")).hexdigest()
    others = [whole[number].strip() for number in runners_up(whole)] if suspects else []
    key_lines = _key_lines([output[number].strip() for number in found], others)
    return Signature(digest[:16], "\n".join(identity), key_lines, _is_vague(output, found))


def excerpt(text: str, command: str = "", exit_code: int | None = None) -> str:
    """A few KB of an output that sign as all of it does, with enough context for a later version to sign again."""
    body, stated = unwrap(text)
    kept = _read(body)[1].text
    return f"Exit code {stated}\n{kept}" if exit_code is None and stated is not None else kept


@lru_cache(maxsize=1)  # whoever signs a failure asks for its excerpt next
def _read(body: str) -> tuple[Output, Output]:
    """All of an output, and its excerpt. Only the excerpt is ever signed, so a stored one signs the same."""
    whole = Output(unboxed(failing_hook(failing_steps(plain(body)))))
    return whole, whole if len(whole.text) <= EXCERPT_CHARACTERS else Output(_narrow(whole))


def _may_have_failed(body: str, command: str, exit_code: int | None) -> bool:
    if exit_code == 0 and not hides_status(command):
        return False
    jobs = readers(command) if command else ()
    if not jobs or (exit_code and any(job.host for job in jobs)):  # getting to another machine can fail
        return True
    # What a reader prints is someone else's text. Only its own complaint counts, as in `cat: x: No such file`.
    complaints = tuple(f"{job.program}: " for job in jobs)
    if exit_code:
        alone = len(jobs_of(command)) == 1 and body.strip().count("\n") < 2
        return alone or any(text in body for text in (*complaints, *_COMPLAINTS))
    first = body[:300].lstrip().partition("\n")[0]
    if first.startswith(complaints) and (" option" in first or " flag" in first):
        return True
    if exit_code is None and body.startswith("fatal: "):
        return True
    return exit_code is None and any(f"\n{text}" in f"\n{body}" or f"{text}error" in body for text in complaints)


def _is_vague(output: Output, found: list[int]) -> bool:
    """Whether there is at most a verdict: the other lines only report progress or count what ran."""
    if all(not output.weight(number) and is_routine(output[number]) for number in found):
        return True
    if all(output[number].count("\t") >= TABLE_TABS and output.weight(number) < SURE for number in found):
        return True  # a table of statuses, as from `gh pr checks`
    if all(output[number].lstrip().startswith(EMPTY_WORDS) for number in found):
        return True
    others = [output[number] for number in found if output.weight(number) != VERDICT]
    return len(others) < len(found) and all(is_routine(line) or line.lstrip()[:1].isdigit() for line in others)


def _narrow(output: Output) -> str:
    """The cause, its surroundings and the end of the output, as far as they fit. `…` stands for what is left out."""
    found = explain(output)
    first = min(found, default=0)
    wanted = [*found, *[n for n in ranked(output) if output.weight(n) == VERDICT][:1]]
    wanted += [n for number in found for n in (*output.after(number, 3), *output.before(number, 2))]
    wanted += [*range(first, min(max(found, default=0), first + 30)), *output.before(len(output), 6)]
    wanted += [n for number in found for n in (*output.after(number, 16), *output.before(number, 8))]
    kept, room = {}, EXCERPT_CHARACTERS
    for number in wanted:
        cost = len(output[number]) + len("…\n\n")
        if number not in kept and cost <= room:
            kept[number] = output[number]
            room -= cost
    return "\n".join(line if n == 0 or n - 1 in kept else f"…\n{line}" for n, line in sorted(kept.items())).strip("\n")


def _key_lines(found: list[str], others: list[str]) -> list[str]:
    """The lines that were signed. Other suspects in a long log come third, or second if the cause is in doubt."""
    telling = [line for line in dict.fromkeys(found) if len(line) >= SHORTEST_KEY_LINE] or found
    others = [line for line in others if line not in found and len(line) >= SHORTEST_KEY_LINE]
    first = telling[: 2 if max(map(cues.weigh, found)) > SURE else 1]
    return [redact(line) for line in (*first, *others[: 3 - len(first)], *telling[len(first) :])]


def _identity(output: Output, found: list[int]) -> list[str]:
    """The normalised lines, less those that only repeat another."""
    reasons = [number for number in found if output.weight(number) != TEST]
    in_any_test = 0 < len(reasons) < len(found) and stands_alone(output[reasons[0]])
    lines = [_message(redact(output[number]), in_any_test) for number in (reasons if in_any_test else found)]
    words = [set(line.lower().replace(":", " ").split()) - {"*"} for line in lines]
    return [
        line
        for i, line in enumerate(lines)
        if not any(words[i] < other or (words[i] == other and j < i) for j, other in enumerate(words))
    ]


def _message(line: str, in_any_file: bool) -> str:
    """A message with a subject is the same failure in any file. One without keeps its file's name."""
    line = without_label(line)
    if cues.is_located(line) and (in_any_file or names_something(line)):
        line = line.partition(" ")[2]
    return normalise(line)
