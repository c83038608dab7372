"""Opening a transcript, whichever agent wrote it, and streaming its turns."""

import hashlib
import stat
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import asdict, astuple, replace

from hardwon.agents.chat import transcript as chat
from hardwon.agents.claude_code import transcript as claude_code
from hardwon.agents.own_output import CALL_FOLDER, cut_recalled, erases, is_own, is_own_tool
from hardwon.agents.registry import READ
from hardwon.agents.transcripts.dialect import Dialect, Identity, Ran, Rewound, Said, State
from hardwon.agents.transcripts.lines import MAX_LINE_BYTES, Unreadable, open_at, read_lines
from hardwon.agents.transcripts.packed import status
from hardwon.agents.transcripts.pairing import Pairing
from hardwon.agents.transcripts.records import decode, parse
from hardwon.errors import HardwonError
from hardwon.ids import stable_id
from hardwon.signature.lines import on_screen
from hardwon.text.plain import printable
from hardwon.types.turns import Call, Place, Position, Role, Transcript, Turn

DIALECTS: tuple[Dialect, ...] = (*(agent.module("transcript") for agent in READ), chat)
HEAD_LINES = 1000
"""A conversation must begin within this many lines. Claude Code may open with a long run of bookkeeping."""
MAX_PROBLEMS = 100

_FINGERPRINT_BYTES = 4096
_TOO_LONG = f"the line is longer than {MAX_LINE_BYTES // 2**20} MiB"


class NotATranscript(HardwonError):
    """The file cannot be read as a conversation. The message is the reason, to be shown after the path."""


class EmptyTranscript(NotATranscript):
    """Nothing has been said in the file yet. Agents leave many such files, so they deserve no warning."""


class ForeignFile(NotATranscript):
    """Sound JSON Lines of something else, as agents keep among their transcripts."""


class Reader:
    """One transcript. All else that is public describes the last run of `turns`, once that is exhausted."""

    def __init__(self, path: Path, dialect: Dialect, identity: Identity, trust_scripts: bool) -> None:
        key = stable_id("transcript", dialect.AGENT, identity.origin or identity.conversation)
        place = Place(*map(printable, astuple(identity.place)))
        self.transcript = Transcript(
            key, dialect.AGENT, printable(identity.conversation), str(path), identity.subagent, place
        )
        self.end = Position()
        """Where a later run goes on. It stays before any call that may yet be answered."""
        self.torn = False
        """The last line is half-written."""
        self.problems: list[tuple[int, str]] = []
        """Damaged lines and the reasons, the first `MAX_PROBLEMS` of them."""
        self.abandoned: list[range] = []
        """Lines that the person took back, perhaps some before the start of the run."""
        self.erasures: list[tuple[int, str]] = []
        """Each run of `mem forget`, which is no turn: its line and its command."""
        self._path, self._dialect = path, dialect
        self._identity, self._trust_scripts = identity, trust_scripts

    def turns(self, start: Position = Position()) -> Iterator[Turn]:
        """The turns from `start` on, in the order of their lines.

        Positions are taken only where no call awaits its result. From such a point the state is all there is to
        know, so reading from it gives exactly what reading through it gave.
        """
        self.end, self.torn, self.problems, self.abandoned, self.erasures = start, False, [], [], []
        state: State = {**asdict(self.transcript.place), "conversation": self.transcript.conversation, **start.state}
        pairing = Pairing(self._dialect.interpret)
        for records, offset, number in self._records(start):
            state["line"] = number
            for record in records:
                for event in self._dialect.translate(record, state):
                    if isinstance(event, Rewound):
                        self.abandoned.append(range(event.since, number))
                        continue
                    for step in pairing.add(event):
                        yield from self._turns_of(step, state)
            if offset and pairing.is_idle():
                self.end = Position(offset, number, state.copy())

    def fingerprint(self, offset: int) -> str:
        """A hash of both ends of the content before `offset`. It changes when the file is rewritten or replaced."""
        digest, size = hashlib.sha256(), min(offset, _FINGERPRINT_BYTES)
        for start in (0, offset - size):
            try:
                with open_at(self._path, start) as stream:
                    digest.update(stream.read(size))
            except (OSError, Unreadable):
                return ""
        return digest.hexdigest()[:16]

    def _records(self, start: Position) -> Iterator[tuple[list[object], int, int]]:
        """Each line's records, the offset after it and its number. The offset is 0 if the line may still grow."""
        offset, number = start.offset, start.line
        try:
            with open_at(self._path, offset) as stream:
                for line, size in read_lines(stream):
                    offset, number = offset + size, number + 1
                    records, problem = decode(line, self._dialect) if line else ([], _TOO_LONG)
                    if line and not line.endswith(b"\n"):
                        self.torn = bool(problem) and not records
                        yield records, 0, number
                        return
                    if problem and len(self.problems) < MAX_PROBLEMS:
                        self.problems.append((number, problem))
                    yield records, offset, number
        except (OSError, Unreadable) as error:
            self.problems.append((number + 1, f"the rest cannot be read: {_reason(error)}"))

    def _turns_of(self, step: Said | Ran, state: State) -> Iterator[Turn]:
        text, recalled = cut_recalled(step.text)
        if isinstance(step, Ran):
            if step.call.kind == "command" and erases(step.call.text):
                self.erasures.append((state["line"], step.call.text))
                return
            if _is_recall(step.call) and not (recalled and step.call.kind == "command"):
                text, recalled = "", recalled or text
            yield self._turn(step.key, "tool", on_screen(text).rstrip().lstrip("\n"), state, _printable(step.call))
        elif step.role and (text := printable(text).strip()):
            turn = self._turn(step.key, step.role, text, state)
            if step.role == "user" and (step.scripted or self._identity.scripted) and not self._trust_scripts:
                turn = replace(turn, role="relayed", scripted=True)
            yield turn
        if recalled and (recalled := printable(recalled).strip()):
            yield self._turn(f"{step.key} recalled", "recalled", recalled, state)

    def _turn(self, key: str, role: Role, text: str, state: State, call: Call | None = None) -> Turn:
        place = Place(state["folder"], state["remote"], state["branch"], state["commit"])
        turn_id = stable_id("turn", self._dialect.AGENT, key)
        return Turn(turn_id, role, text, state.get("time", ""), state["line"], call, place, self.end)


def open_transcript(path: Path, *, trust_scripts: bool = False) -> Reader:
    """Tell the format from the head of the file, or raise `NotATranscript`.

    The prompts of a run that was not interactive are `relayed`, or with `trust_scripts` the `user`'s.
    """
    path = path.absolute()
    try:
        mode = status(path).st_mode
        if stat.S_ISDIR(mode):
            raise NotATranscript("it is a folder that cannot be listed; check its permissions")
        if not stat.S_ISREG(mode):
            raise NotATranscript("it is not a regular file; save the transcript to one first")
        reader = Reader(path, *_identify(path), trust_scripts)
    except (OSError, Unreadable) as error:
        raise NotATranscript(f"it cannot be read: {_reason(error)}") from error
    if not reader.transcript.place.folder and (first := next(reader.turns(), None)):
        reader.transcript = replace(reader.transcript, place=first.place)
    if reader.transcript.place.folder.endswith((f"/{CALL_FOLDER}", f"\\{CALL_FOLDER}")):
        raise ForeignFile("it is hardwon's own question to an agent")
    return reader


def _identify(path: Path) -> tuple[Dialect, Identity]:
    first_problem, foreign = "", False
    with open_at(path, 0) as stream:
        for number, (line, _) in enumerate(islice(read_lines(stream), HEAD_LINES), 1):
            records, problem = parse(line) if line else ([], _TOO_LONG)
            for record in records:
                foreign = foreign or not claude_code.is_bookkeeping(record)
                for dialect in DIALECTS:
                    if identity := dialect.identify(record, path):
                        return dialect, identity
            being_written = line and line.startswith(b'{"') and not line.endswith(b"\n")
            if problem and not (first_problem or being_written):
                first_problem = f"line {number}: {problem}"
    if foreign:
        raise ForeignFile("it holds no conversation of an agent that hardwon knows, and no {role, content} messages")
    if first_problem:
        raise NotATranscript(f"it is not JSON Lines, with one object on each line ({first_problem})")
    raise EmptyTranscript("it holds no messages yet")


def _is_recall(call: Call) -> bool:
    """Whether the call asked hardwon, so that all its output is ours."""
    if call.kind == "command":
        return call.outcome in ("ok", "unknown") and is_own(call.text)
    return call.outcome == "ok" and is_own_tool(call.tool)


def _printable(call: Call) -> Call:
    return replace(call, tool=printable(call.tool), text=printable(call.text), path=printable(call.path))


def _reason(error: Exception) -> str:
    return (error.strerror or str(error)).lower() if isinstance(error, OSError) else str(error)
