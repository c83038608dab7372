"""One transcript into lessons: redact, archive, chunk, gate, and mine for cases. It knows nothing of the store."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from hardwon.agents.events import rewind_draft
from hardwon.agents.transcripts.reader import Reader, open_transcript
from hardwon.archive.chunker import Chunker
from hardwon.archive.events import TURN, TurnData
from hardwon.errors import HardwonError
from hardwon.failures.mining import miner
from hardwon.failures.types import Finding
from hardwon.gate.configured import default_gate
from hardwon.gate.guard import without_repeats
from hardwon.ingest.events import ProgressData
from hardwon.ingest.legs import Legs, Walls
from hardwon.ingest.withholding import Screen, without_files
from hardwon.redact import redact, redact_all
from hardwon.text.shingles import ShingleMatcher
from hardwon.types.events import Draft
from hardwon.types.gating import Chunk, Decision, StandingQuery
from hardwon.types.turns import Place, Position, Transcript, Turn

LESSON_TURNS = 500
LONGEST_MESSAGE = 200_000
LONGEST_COMMAND, LONGEST_EDIT, OUTPUT, FAILING_OUTPUT = 2000, 300, 240, 700
RECALLS_KEPT = 30
REPEATS_MEMORY = "it repeats what hardwon told the agent"


class Job(Struct, frozen=True):
    path: str
    queries: tuple[StandingQuery, ...]
    weights: str = ""
    progress: ProgressData | None = None
    """Of an earlier run over the same bytes."""
    pauses: tuple[tuple[str, str], ...] = ()
    """Turns between these times are left out."""
    trust_scripts: bool = False
    project: str = ""
    walls: Walls = Walls()


class Ending(Struct, frozen=True):
    end: Position
    fingerprint: str
    gated: int
    resume: Position
    recalled: tuple[Position, ...]
    problems: list[tuple[int, str]]


class Lesson(Struct):
    """A part of what a transcript teaches. The last has an `ending` or a `failure`."""

    turns: list[Draft] = []
    decisions: list[tuple[Chunk, Decision]] = []
    findings: list[Draft] = []
    ending: Ending | None = None
    failure: str = ""
    leg: Transcript | None = None
    """Where it belongs, if the conversation has moved to another project."""


def lessons(job: Job) -> Iterator[Lesson]:
    try:
        yield from _Reading(job, open_transcript(Path(job.path), trust_scripts=job.trust_scripts)).run()
    except OSError as error:
        yield Lesson(failure=error.strerror or str(error))
    except HardwonError as error:
        yield Lesson(failure=str(error))
    except Exception as error:  # one strange file must not keep all the others out
        yield Lesson(
            failure=f"hardwon failed on it, which is a bug ({type(error).__name__}: {redact(str(error))[:200]})"
        )


class _Reading:
    def __init__(self, job: Job, reader: Reader) -> None:
        self._job, self._reader, self._transcript = job, reader, reader.transcript
        self._gate = default_gate(job.weights)
        self._chunker, self._miner = Chunker(self._transcript.subagent), miner.CaseMiner()
        self._gated_before = self._gated = job.progress.gated if job.progress else 0
        self._recalled: list[Position] = []
        self._own_output = ShingleMatcher()
        self._legs = Legs(reader.transcript, job.project, job.walls)
        self._screen = Screen(Path(job.path), job.pauses, self._legs)
        self._lesson = Lesson()

    def run(self) -> Iterator[Lesson]:
        progress = self._job.progress
        start = progress.resume if progress else Position()
        for position in progress.recalled if progress else ():
            if position.offset < start.offset:
                self._recall_again(position)
        line = order = 0
        for count, turn in enumerate(self._reader.turns(start), 1):
            line, order = turn.line, order + 1 if turn.line == line else 0
            if turn.role == "recalled":
                self._recall(turn)
            if turn := self._screen.admit(turn):
                if (leg := self._legs.of(turn)).key != self._transcript.key:
                    yield self._move_to(leg)
                self._take(turn, order)
            if count % LESSON_TURNS == 0:
                yield self._lesson
                self._lesson = Lesson(leg=self._lesson.leg)
        self._decide(self._chunker.flush())
        for leg in self._legs.others() if self._reader.abandoned else ():
            yield Lesson(findings=[rewind_draft(leg.key, lines) for lines in self._reader.abandoned], leg=leg)
        end = self._reader.end
        resume = min(filter(None, (end, self._chunker.resume, self._miner.resume)), key=lambda at: at.offset)
        fingerprint, recalled = self._reader.fingerprint(end.offset), tuple(self._recalled[-RECALLS_KEPT:])
        end, resume = Position(end.offset, end.line), self._storable(resume)
        if self._lesson.leg:
            yield self._move_to(self._reader.transcript)
        self._lesson.findings += [rewind_draft(self._transcript.key, lines) for lines in self._reader.abandoned]
        self._lesson.ending = Ending(end, fingerprint, self._gated, resume, recalled, list(self._reader.problems))
        yield self._lesson

    def _move_to(self, leg: Transcript) -> Lesson:
        """Ends the lesson. No chunk or case reaches from one project into another."""
        self._decide(self._chunker.flush())
        self._transcript, self._chunker, self._miner = leg, Chunker(leg.subagent), miner.CaseMiner()
        ended, self._lesson = self._lesson, Lesson(leg=None if leg.key == self._reader.transcript.key else leg)
        return ended

    def _storable(self, position: Position) -> Position:
        """Redacted, and without the state that a reader starts with anyway."""
        known = {**asdict(self._reader.transcript.place), "conversation": self._transcript.conversation}
        state = {name: value for name, value in position.state.items() if known.get(name) != value}
        return replace(position, state=state | {name: redact(str(state[name])) for name in state.keys() & known})

    def _recall_again(self, position: Position) -> None:
        """The log keeps no copy of hardwon's own output, which an erasure would have to find."""
        turns = open_transcript(Path(self._job.path)).turns(position)
        if recalled := next((turn for turn in turns if turn.role == "recalled"), None):
            self._recall(recalled)

    def _recall(self, turn: Turn) -> None:
        self._decide(self._chunker.flush())  # what was said before cannot repeat this
        self._own_output.add(turn.text)
        self._recalled.append(Position(turn.resume.offset, turn.resume.line))

    def _take(self, turn: Turn, order: int) -> None:
        self._keep(self._miner.feed(turn))
        if turn.role == "recalled":
            return
        turn, key = archived(turn), self._transcript.key
        data = TurnData(turn.role, turn.text, self._transcript.agent, turn.line, order, turn.call, turn.scripted)
        self._lesson.turns.append(TURN.draft(turn.id, data, key, (key,), turn.time))
        self._decide(self._chunker.feed(turn))

    def _decide(self, chunks: Iterable[Chunk]) -> None:
        for chunk in chunks:
            if chunk.turn.line <= self._gated_before:
                continue
            self._gated = chunk.turn.line
            decision = self._gate.decide(chunk, self._job.queries, {})
            if decision.quotes and chunk.turn.role != "user":
                decision = without_repeats(chunk, decision, self._own_output, REPEATS_MEMORY)
            self._lesson.decisions.append((replace(chunk, calls=()), decision))

    def _keep(self, findings: Iterable[Finding]) -> None:
        transcript = self._transcript
        for found in findings:
            data = redact_all(msgspec.to_builtins(found.data)) | {"line": found.line, "agent": transcript.agent}
            sources = (*found.sources, transcript.key)
            draft = Draft(found.type, found.id, data, transcript.key, sources, found.time, miner.VERSION)
            self._lesson.findings.append(draft)


def archived(turn: Turn) -> Turn:
    """As the log keeps it: redacted, with tool traffic cut short."""
    call = turn.call
    if call is None:
        return replace(turn, text=_excerpt(turn.text, LONGEST_MESSAGE), place=redacted_place(turn.place))
    output = 0 if call.kind in ("read", "edit") else FAILING_OUTPUT if call.outcome == "failed" else OUTPUT
    text = _excerpt(call.text, LONGEST_COMMAND if call.kind == "command" else LONGEST_EDIT)
    shown = _excerpt(without_files(call, turn.text), output)
    call = replace(call, tool=_redacted_name(call.tool), text=text, path=_redacted_name(call.path))
    return replace(turn, text=shown, call=call)


def redacted_place(place: Place) -> Place:
    return Place(*map(_redacted_name, astuple(place)))


_redacted_name = lru_cache(maxsize=1000)(redact)


def _excerpt(text: str, limit: int) -> str:
    """The start and the end. They are redacted with a margin first, so that no cut hides a secret."""
    if len(text) <= limit or not limit:
        return redact(text) if limit else ""
    head, margin = limit // 3, 1000
    if len(text) <= limit + 2 * margin:
        opening = closing = redact(text)
        if len(opening) <= limit:
            return opening
    else:
        opening, closing = redact(text[: head + margin]), redact(text[head - limit - margin :])
    opening, closing = opening[:head], closing[head - limit :]
    return f"{opening.rpartition(chr(10))[0] or opening}\n…\n{closing.rstrip().partition(chr(10))[2] or closing}"
