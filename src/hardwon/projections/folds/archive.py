"""Level T: a transcript's turns as passages."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.ids import stable_id
from hardwon.projections.folds import Fold
from hardwon.projections.records import Records
from hardwon.text import clip
from hardwon.types.entries import Entry
from hardwon.types.events import Event
from hardwon.types.logged import TurnData
from hardwon.types.nodes import Node, Source

PASSAGE = 900
LEAD_IN = 200
BOUNDS = ("\n\n", "\n", ". ", "。", " ")


def in_order(turns: Sequence[Event[TurnData]]) -> list[Event[TurnData]]:
    """As they stand in the file; times can step backwards."""
    return sorted(turns, key=lambda turn: (turn.data.line, turn.data.order, turn.id))


def call_text(turn: TurnData) -> str:
    """A tool turn as a terminal would show it."""
    call = turn.call
    if call is None:
        return turn.text
    opening = (
        f"$ {call.text}" if call.kind == "command" else f"{call.tool} {call.path}\n{call.text}".replace(" \n", " ")
    )
    return f"{opening}\n{turn.text}".strip()


def build(records: Records, project: str, turns: Sequence[Event[TurnData]]) -> Iterator[Entry]:
    """An entry's indexed text depends on earlier turns only, so a growing transcript re-indexes nothing."""
    previous = ""
    for turn in in_order(turns):
        data = turn.data
        if data.call is None:
            for start, end in _spans(data.text):
                text = data.text[start:end].strip()
                node = _node(turn, "passage", start, text, {"role": data.role, "start": start, "end": end})
                yield Entry(node, text, previous[-LEAD_IN:], text, turn.about)
                previous = text
        elif data.call.kind == "command" and data.call.outcome != "refused":
            text = call_text(data)
            node = _node(turn, "call", 0, text, {"role": "tool", "outcome": data.call.outcome})
            yield Entry(node, text, group=turn.about)


def _node(turn: Event[TurnData], kind: str, start: int, text: str, details: dict[str, Any]) -> Node:
    return Node(
        id=stable_id(turn.id, kind, start),
        level="T",
        kind=kind,
        project=turn.project,
        text=clip(text, 1500),
        source=Source("", turn.data.line),
        time=turn.time,
        agent=turn.data.agent,
        author=turn.author,
        details=details | {"turn": turn.id},
    )


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = len(text)
        if end - start > PASSAGE:
            cuts = ((text.rfind(bound, start + PASSAGE // 2, start + PASSAGE), len(bound)) for bound in BOUNDS)
            end = next((at + width for at, width in cuts if at >= 0), start + PASSAGE)
        if text[start:end].strip():
            yield start, end
        start = end


FOLDS = (Fold("archive", {"turn": TurnData}, "about", build),)
