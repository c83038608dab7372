"""Making a step short while keeping the part that matters: of a diff, and of a long command."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from hardwon.redact import redact
from hardwon.text.plain import clip

GAP = "…"
SHORT_COMMAND, LONGEST_COMMAND = 200, 600
KEPT_AROUND = 4
"""Words that stay on either side of a difference."""

_COMMON_WORDS = """error errors fail failed failure fatal warning test tests expected unexpected received assert
    assertionerror with from that this have does cannot could should must been were want found file files line code exit
    status true false none null type name value string return import const self undefined defined used users home"""
_COMMON = frozenset(_COMMON_WORDS.split())
_NAME = re.compile(r"[a-z_][\w-]{3,}")
_MESSAGE = r"""(?s)( -[a-z]*m| --(?:body|message))[ =](?:"\$\(cat\s+<<.*?\n\s*\)"|"[^"]{60,}"|@'\n.*?\n'@)"""
_FILLER = r"[+-]\s*(?:[^\w`]*$|#(?!\[|include|define)\s|//|/?\*|\"\"\")"


def names_in(text: str) -> set[str]:
    """The words that could tie a step or a remark to an error."""
    return set(_NAME.findall(text.lower())) - _COMMON


def cut(text: str, limit: int) -> str:
    """Redact before cutting: half a secret would no longer be recognised."""
    return text if len(text) <= limit else clip(redact(text[: limit + 4000]), limit)


def short_command(command: str, other: str = "", limit: int = LONGEST_COMMAND) -> str:
    """Without the text of a commit message. A long one also loses the stretches that it shares with `other`."""
    command = without_message(command).replace("\\\n", " ").replace(" `\n", " ").removesuffix(" 2>&1")
    if len(command) > SHORT_COMMAND and other:
        command = _differing(redact(command), set(other.split()))
    return cut(command, limit)


def without_message(command: str) -> str:
    return re.sub(_MESSAGE, rf'\1 "{GAP}"', command.strip()[:20_000])


def _differing(command: str, shared: set[str]) -> str:
    words = re.findall(r"\S+\s*", command)
    new = [0, *(index for index, word in enumerate(words) if word.strip() not in shared)]
    near = {index + step for index in new for step in range(-KEPT_AROUND, KEPT_AROUND + 1)}
    if len(new) == 1:  # words were only dropped or moved
        return command
    return "".join(word if n in near else f"{GAP} " if n - 1 in near else "" for n, word in enumerate(words)).strip()


def short_diff(lines: Sequence[str], names: set[str], most: int, width: int) -> list[str]:
    """Up to `most` of the `+` and `-` lines, in order: first what was added that names the error, and calls near it."""
    held = [names & names_in(line) for line in lines]
    spread = Counter(name for found in held for name in found)
    hits = [index for index, found in enumerate(held) if found][:20] or [0]

    def worth(index: int) -> float:
        line = lines[index]
        named = min(2.0, sum(spread[name] ** -0.5 for name in held[index]))
        nearness = 1 / (1 + min(abs(index - hit - 0.4) for hit in hits))
        acts = bool(re.search(r"\w\(|[^=!<>]=[^=]", line))
        return 2 * named + 2 * nearness + line.startswith("+") + acts - 4 * bool(re.match(_FILLER, line))

    kept = set(sorted((n for n, line in enumerate(lines) if line != GAP), key=worth, reverse=True)[:most])
    return [
        _narrowed(line, lines[max(n - 1, 0) : n + 2], width) if n in kept else GAP
        for n, line in enumerate(lines)
        if n in kept or (kept and (n == 0 or n - 1 in kept))
    ]


def _narrowed(line: str, neighbours: Sequence[str], width: int) -> str:
    """A long line that replaces a like one is shown from where they part."""
    replaced = (other for other in neighbours if other[0] != line[0])
    same = max((sum(takewhile(bool, map(str.__eq__, line[1:], other[1:]))) for other in replaced), default=0)
    if len(line) > width and same > width // 2:
        line = f"{line[0]} {GAP}{line[same - width // 4 :]}"
    return clip(line, width)
