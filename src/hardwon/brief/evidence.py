"""One conversation's evidence as nodes (L0), each weighed once, and its commands, for the fold over its project."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from hardwon.agents.events import REWIND, Abandoned
from hardwon.archive.events import TURN, TurnData
from hardwon.archive.passages import in_order
from hardwon.brief.commands import HABITS, habits_of
from hardwon.brief.kinds import fit_for
from hardwon.brief.score import read_statement, shipped_weights, worth
from hardwon.brief.statements import GATED, STATEMENTS, Gated, Statement, Use
from hardwon.gate.classify import BUILT_IN_IDS
from hardwon.gate.events import EVIDENCE, EvidenceData
from hardwon.gate.features import Reading, read_chunk
from hardwon.gate.weights import Weights
from hardwon.store.events import TRANSCRIPT
from hardwon.store.records import Row
from hardwon.types.events import Event
from hardwon.types.gating import Chunk
from hardwon.types.indexed import Indexed, time_number
from hardwon.types.nodes import Node, Source
from hardwon.types.turns import Transcript, Turn

TYPES = (EVIDENCE, TURN, TRANSCRIPT, REWIND)
READS_THE_WEB = re.compile(r"(?i)web|fetch|browse")
READ_AGAIN = 10_000
"""Characters of a person's message."""


class Conversation:
    """What the turns say of the evidence in them. A colleague's evidence comes without them."""

    def __init__(self, events: Sequence[Event[Any]]) -> None:
        abandoned = Abandoned(event for event in events if event.type == REWIND.name)
        said = [e for e in events if e.type in (TURN.name, EVIDENCE.name) and (e.about, e.data.line) not in abandoned]
        self.evidence: list[Event[EvidenceData]] = [event for event in said if event.type == EVIDENCE.name]
        self.turns: list[Event[TurnData]] = in_order([event for event in said if event.type == TURN.name])
        self.transcript: Transcript | None = next((e.data for e in events if e.type == TRANSCRIPT.name), None)
        self._messages = {turn.id: turn.data.text for turn in self.turns if not turn.data.call}
        self._readings: dict[str, list[Reading]] = {}
        self._foreign: set[str] = set()
        self._round: dict[str, int] = {}
        """For each message, how many the person had sent by then."""
        self._edited: set[int] = set()
        rounds, fetched = 0, False
        for turn in self.turns:
            if call := turn.data.call:
                fetched = fetched or (call.kind != "command" and bool(READS_THE_WEB.search(call.tool)))
                self._edited.update([rounds] * (call.kind == "edit" and call.outcome == "ok"))
                continue
            if turn.data.scripted or (fetched and turn.data.role != "user"):
                self._foreign.add(turn.id)
            rounds, fetched = rounds + (turn.data.role == "user"), False
            self._round[turn.id] = rounds

    def statements(self, weights: Weights) -> Iterator[tuple[Event[EvidenceData], Statement]]:
        for event in self.evidence:
            data = event.data
            reading = read_statement(data.text, data.role)
            value = worth(reading, weights)
            use = self._use(event, reading, value)
            statement = Statement(
                *(event.id, data.standing, data.text),
                time=event.time or f"0000-00-00T{data.line:09}",  # a chat file may have no times, but it has an order
                role=data.role,  # type: ignore[arg-type]
                score=data.score,
                context=data.context,
                author=event.author,
                conversation=event.about,
                start=data.start,
                worth=0.0 if use in ("none", "withdrawal") else value,
                use=use,
                writer=event.writer,
            )
            yield event, statement

    def _use(self, event: Event[EvidenceData], reading: Reading, value: float) -> Use:
        data, cues, turn = event.data, reading.cues, next(iter(event.sources), "")
        if turn in self._foreign or "occasion" in cues:
            return "none"
        fit = fit_for(reading, value)
        if fit == "memory" and cues.isdisjoint(("lasting", "withdraws")):
            return "memory"
        if data.role == "user":
            if not (typed := self._as_typed(turn, data, reading)):
                return "memory"
            if "occasion" in typed.cues:
                return "none"
            if "withdraws" in cues or "lasting" in cues:
                return "withdrawal" if "withdraws" in cues else "rule"
            if data.standing != "conventions" and cues.isdisjoint(("decided", "meant")):
                return "memory"  # most of the rest are tasks
        is_relayed = data.role == "relayed" or (self.transcript and self.transcript.subagent)
        if is_relayed or data.context:
            return "memory"
        said = self._round.get(turn, -2)
        is_problem = "fix" in cues or (data.standing == "root-causes" and cues.isdisjoint(("cites", "obstacle")))
        return "memory" if is_problem and not self._edited.isdisjoint((said, said + 1)) else fit

    def _as_typed(self, turn: str, data: EvidenceData, alone: Reading) -> Reading | None:
        """Nothing if it was pasted. An older gate, or a model, may have taken it for the person's own."""
        text = self._messages.get(turn, data.text)
        if text == data.text or data.end > READ_AGAIN:
            return alone if data.standing == "conventions" or data.end <= READ_AGAIN else None
        if turn not in self._readings:
            self._readings[turn] = read_chunk(Chunk("", Turn(turn, "user", text, "", 0), 0, min(len(text), READ_AGAIN)))
        found = next((each for each in self._readings[turn] if each.sentence.end >= data.end), None)
        return found if found and found.voice == "person" else None


def build(project: str, events: Sequence[Event[Any]]) -> Iterator[Indexed | Row]:
    conversation = Conversation(events)
    gated: dict[str, list[Event[EvidenceData]]] = defaultdict(list)
    for event, statement in conversation.statements(shipped_weights()):
        yield _node(event, statement)
        yield STATEMENTS.row(event.id, statement, rank(statement))
        gated[event.data.chunk].append(event)
        if statement.standing not in BUILT_IN_IDS:
            gated[statement.standing].append(event)
    for key, found in gated.items():
        time = found[-1].time
        yield GATED.row(key, Gated(time, {event.id: event.data.standing for event in found}), time_number(time))
    if conversation.transcript:
        for habit in habits_of(project, conversation.transcript, conversation.turns):
            yield HABITS.row(habit.id, habit, time_number(habit.last))


def rank(statement: Statement) -> float:
    """Which statements the project's fold gets to see: rules, the newest first, and then by worth."""
    if statement.use in ("rule", "withdrawal"):
        return 2 + time_number(statement.time)
    # A person's words may change a rule, and they asked for their own standing queries by name.
    return statement.worth + 0.1 * statement.by_person + 0.5 * (statement.standing not in BUILT_IN_IDS)


def _node(event: Event[EvidenceData], statement: Statement) -> Indexed:
    data, text = event.data, f"{statement.context}\n{statement.text}".strip()
    details = {"role": data.role, "turn": next(iter(event.sources), ""), "start": data.start, "end": data.end}
    told = {"worth": 1.0 if statement.use == "rule" else statement.worth} if statement.worth else {}
    node = Node(
        id=event.id,
        level="L0",
        kind="evidence",
        project=event.project,
        text=text,
        source=Source("", data.line),
        time=event.time,
        agent=data.agent,
        standing=data.standing,
        author=event.author,
        details=details | told | msgspec.to_builtins(data.place),
    )
    return Indexed(node, text, meaning=text, group=event.about)
