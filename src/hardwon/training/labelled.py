"""Labelled chunks, and their split into a part to learn from and a part to measure on."""

from collections.abc import Sequence

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.ids import stable_id
from hardwon.text.plain import one_line
from hardwon.types.gating import Chunk

HELD_OUT_ONE_IN = 5


class Mark(Struct, frozen=True, omit_defaults=True):
    """The span `start:end` of a chunk's message is evidence for a standing query."""

    standing: str
    start: int
    end: int
    question: str = ""
    """A particular question that the chunk's marks answer. It teaches the exit gate."""


class Labelled(Struct, frozen=True):
    """A chunk with all the evidence that a labeller found in it. No marks means that it holds none."""

    project: str
    transcript: str
    chunk: Chunk
    marks: tuple[Mark, ...]

    def quote(self, mark: Mark) -> str:
        return self.chunk.turn.text[mark.start : mark.end]


class Split(Struct, frozen=True):
    train: list[Labelled]
    test: list[Labelled]
    leaks: int
    """Chunks that were dropped from `train` because they repeat held-out words."""


def split(labelled: Sequence[Labelled], hold_out: str | None = None) -> Split:
    """Hold out a project, or else a fifth of the transcripts. More labels never move a transcript across."""

    def held(each: Labelled) -> bool:
        return each.project == hold_out if hold_out else int(stable_id(each.transcript), 16) % HELD_OUT_ONE_IN == 0

    test, rest = [each for each in labelled if held(each)], [each for each in labelled if not held(each)]
    if hold_out and not test:
        raise HardwonError("the project to hold out has no labels; `mem label --project` adds some")
    # A plan is often pasted into the next conversation, and a fork repeats its parent.
    texts = {_plain(each.chunk.text) for each in test}
    quotes = {_plain(each.quote(mark)) for each in test for mark in each.marks}
    train = [
        each
        for each in rest
        if (text := _plain(each.chunk.text)) not in texts and not any(quote in text for quote in quotes)
    ]
    return Split(train, test, len(rest) - len(train))


def _plain(text: str) -> str:
    return one_line(text).casefold()
