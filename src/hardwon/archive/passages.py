"""Level T: a transcript's turns as passages."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.agents.events import REWIND, Abandoned
from hardwon.archive.events import TURN, TurnData
from hardwon.archive.outlines import OUTLINES, outline
from hardwon.ids import stable_id
from hardwon.store.events import TRANSCRIPT
from hardwon.store.features import Fold
from hardwon.store.records import Row
from hardwon.text.plain import clip
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed, time_number
from hardwon.types.nodes import Node, Source

PASSAGE = 900
SHORTEST = PASSAGE // 2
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


def build(project: str, events: Sequence[Event[Any]]) -> Iterator[Indexed | Row]:
    """An entry's indexed text depends on earlier turns only, so a growing transcript re-indexes nothing."""
    turns = in_order([event for event in events if event.type == TURN.name])
    abandoned = Abandoned(event for event in events if event.type == REWIND.name)
    if turns:
        drawn = outline(project, turns, any(event.data.subagent for event in events if event.type == TRANSCRIPT.name))
        yield OUTLINES.row(drawn.transcript, drawn, time_number(drawn.times[-1]) if drawn.title else 0)
    spans = [(turn, *span) for turn in turns if turn.data.call is None for span in _spans(turn.data.text)]
    ids = ["", *(passage_id(turn.id, start) for turn, start, _ in spans), ""]
    said = ""
    for number, (turn, start, end) in enumerate(spans, 1):
        text = turn.data.text[start:end].strip()
        details = {"role": turn.data.role, "start": start, "end": end}
        details |= {"previous": ids[number - 1], "next": ids[number + 1]}
        details |= {"taken_back": True} if (turn.about, turn.data.line) in abandoned else {}
        yield Indexed(_node(ids[number], turn, "passage", text, details), text, said, text, turn.about)
        said = _lead_in(f"{said}\n{text}")
    for turn in turns:
        if (call := turn.data.call) and call.kind == "command" and call.outcome != "refused":
            text, details = call_text(turn.data), {"role": "tool", "outcome": call.outcome}
            yield Indexed(_node(call_id(turn.id), turn, "call", text, details), text, group=turn.about)


def passage_id(turn: str, start: int) -> str:
    """Passages start at least `SHORTEST` apart, so that few ids can be that of the one around a given place."""
    return stable_id(turn, "passage", start // SHORTEST)


def passages_near(turn: str, offset: int) -> list[str]:
    """Ids, one of which is that of the passage that holds this character of the turn."""
    return [passage_id(turn, start) for start in range(offset, max(offset - PASSAGE, 0) - 1, -SHORTEST)]


def call_id(turn: str) -> str:
    return stable_id(turn, "call", 0)


def _node(id_: str, turn: Event[TurnData], kind: str, text: str, details: dict[str, Any]) -> Node:
    return Node(
        id=id_,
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


def _lead_in(said: str) -> str:
    return said if len(said) <= LEAD_IN else said[-LEAD_IN:].split(" ", 1)[-1]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = len(text)
        if end - start > PASSAGE:
            cuts = ((text.rfind(bound, start + SHORTEST, start + PASSAGE), len(bound)) for bound in BOUNDS)
            end = next((at + width for at, width in cuts if at >= 0), start + PASSAGE)
        if text[start:end].strip():
            yield start, end
        start = end


FOLDS = (Fold("archive", (TURN, REWIND, TRANSCRIPT), "about", build, tables=(OUTLINES,)),)
