"""An output as weighed lines, found in linear time however long it is."""

import re

from hardwon.signature import cues
from hardwon.signature.lines import shown
from hardwon.signature.rules import VERDICT

SHORT_OUTPUT = 25
HITS_PER_NEEDLE = 150
"""From each end of the output. It bounds the work on a log in which every line says "error"."""

# Where a CI runner says that a step failed, and where it starts one.
STEP_FAILED = r'The command ".{0,999}" (?:failed and )?exited with [1-9]|##\[error\]Process completed'
STEP_STARTS = ("travis_time:start:", "##[group]Run ")
NEXT_HOOK = r"(?m)\.{4}(?:Passed|Failed|\(no files to check\)Skipped|Skipped)$"
POWERSHELL_BOX = r"(?m)^([\w.-]{1,80}:).*\nLine \|\n(?: *\d+ \|.*\n){1,20} *\| *~+ *\n *\| "


class Output:
    """The lines of one output, each cleaned and weighed when first asked for."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.raw = text.split("\n")
        self._shown: dict[int, str] = {}
        numbers = range(len(self.raw)) if len(self.raw) <= SHORT_OUTPUT else _candidates(text)
        self.weights = {number: weight for number in numbers if (weight := cues.weigh(self[number]))}
        # A numbered or bulleted line names a failed test only in a run that says it failed.
        doubtful = () if VERDICT in self.weights.values() else ("1) ", "● ")
        for number in list(self.weights):
            ignored = any("...ignoring" in self.raw[n] for n in self.after(number, 1))
            if ignored or self[number].lstrip().startswith(doubtful):
                del self.weights[number]

    def __len__(self) -> int:
        return len(self.raw)

    def __getitem__(self, number: int) -> str:
        if number not in self._shown:
            self._shown[number] = shown(self.raw[number])
        return self._shown[number]

    def weight(self, number: int) -> int:
        return self.weights.get(number, 0)

    def after(self, number: int, count: int) -> range:
        return range(number + 1, min(number + 1 + count, len(self)))

    def before(self, number: int, count: int) -> range:
        return range(number - 1, max(number - 1 - count, -1), -1)


def failing_steps(text: str) -> str:
    """Of a CI log, the steps that failed; what the others printed explains nothing. Else all of `text`."""
    steps, done = [], 0
    for failed in re.finditer(STEP_FAILED, text) if any(start in text for start in STEP_STARTS) else ():
        if failed.start() >= done:
            marker = max(done, *(text.rfind(marker, done, failed.start()) for marker in STEP_STARTS))
            start = text.rfind("\n", 0, marker) + 1
            done = text.find("\n", failed.end()) + 1 or len(text)
            steps.append(text[start:done])
    return ("".join(steps) or text).strip("\n")


def failing_hook(text: str) -> str:
    """Of a report with a dotted line for each hook, what the first that failed printed. Else all of `text`."""
    failed = text.find("....Failed\n")
    if failed < 0:
        return text
    start, after = text.rfind("\n", 0, failed) + 1, text.find("\n", failed)
    following = re.compile(NEXT_HOOK).search(text, after)
    return text[start : text.rfind("\n", 0, following.start()) if following else None]


def unboxed(text: str) -> str:
    """PowerShell 7 draws the source between an error's name and its message."""
    return re.sub(POWERSHELL_BOX, r"\1 ", text) if "\nLine |\n" in text else text


def _candidates(text: str) -> list[int]:
    """The numbers of the lines worth weighing, found without a loop over all lines."""
    low = text.lower()
    offsets = [offset for needle in cues.NEEDLES for offset in _offsets(low, needle)]
    places = [found.start() for found in re.finditer(r"\.[a-z]{1,8}(?:: ?|\()\d", low[-2_000_000:])]
    offsets += [place + max(len(low) - 2_000_000, 0) for place in places[:HITS_PER_NEEDLE] + places[-HITS_PER_NEEDLE:]]
    numbers, number, previous = set(), 0, 0
    for offset in sorted(offsets):
        number += low.count("\n", previous, offset)
        previous = offset
        numbers.update((max(number - 1, 0), number) if low[offset] == "." else (number,))
    return sorted(numbers)


def _offsets(low: str, needle: str) -> list[int]:
    offsets: list[int] = []
    offset = -1
    while len(offsets) < HITS_PER_NEEDLE and (offset := low.find(needle, offset + 1)) >= 0:
        offsets.append(offset)
    if offset >= 0:
        first_unseen, offset = offset + 1, len(low)
        while len(offsets) < 2 * HITS_PER_NEEDLE and (offset := low.rfind(needle, first_unseen, offset)) >= 0:
            offsets.append(offset)
    return offsets
