"""What of a conversation may be stored: nothing paused, excluded or forgotten on request, and no file's content."""

import re
from bisect import bisect_right
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from hardwon.agents.transcripts.lines import Unreadable, open_at
from hardwon.agents.transcripts.packed import status
from hardwon.agents.transcripts.reader import open_transcript
from hardwon.ingest.legs import Legs
from hardwon.ingest.pausing import Pauses
from hardwon.redact.conversation import Secrets, holds_secrets
from hardwon.text.matching import comparable
from hardwon.text.shell import Job, jobs_of, readers
from hardwon.types.events import stamp
from hardwon.types.turns import Call, Turn

_PRINTERS = frozenset({
    "cat", "bat", "tac", "nl", "head", "tail", "less", "more", "sed", "awk", "cut", "strings", "xxd", "od", "hexdump",
    "jq", "yq", "grep", "egrep", "rg", "ag", "type", "gc", "get-content", "select-string", "findstr",
})  # fmt: skip
_ONE_SETTING = re.compile(r" *(?=.{0,100}$)(?=.*[:=])\S+(?: +\S+){0,4}")
_FORGET = re.compile(
    rb"forget(?:(?<=mem forget)|(?<=mem\.exe forget)|(?<=\" forget)|(?<=' forget)|(?<=\"forget)|(?<=hardwon forget))"
)
_BLOCK = 1 << 20


class Screen:
    """Every turn of one transcript passes here before anything is learnt from it."""

    def __init__(self, path: Path, pauses: Pauses, legs: Legs) -> None:
        self._pauses, self._legs, self._secrets = pauses, legs, Secrets()
        self._written = stamp(datetime.fromtimestamp(status(path).st_mtime, UTC))
        self._requests, self._phrases = _forget_requests(path)

    def admit(self, turn: Turn) -> Turn | None:
        """The turn without the secrets that only its setting gives away, or None if it must be left out."""
        call, time = turn.call, turn.time or self._written
        if any(since <= time <= until for since, until in self._pauses) or self._legs.is_excluded(turn):
            return None
        if self._requests and self._is_forgotten(turn):
            return None
        if call is None:
            return replace(turn, text=self._secrets.message(turn.text, by_person=turn.role == "user"))
        text, output = self._secrets.call(call.kind, call.text, call.path, turn.text)
        return (
            turn
            if (text, output) == (call.text, turn.text)
            else replace(turn, text=output, call=replace(call, text=text))
        )

    def _is_forgotten(self, turn: Turn) -> bool:
        if not turn.call and any(turn.line in lines for lines in self._requests):
            return True
        text = comparable(f"{turn.call.text} {turn.call.path} {turn.text}" if turn.call else turn.text)
        return any(phrase in text for phrase in self._phrases)


def without_files(call: Call, output: str) -> str:
    """A command's output, less what is a file's content. One short setting is an answer, and no copy of a file."""
    if call.kind != "command" or not output or not (printer := _printer(call.text)):
        return output
    if call.outcome == "failed":
        complaints = (line for line in output.split("\n") if line.startswith(f"{printer.program}: "))
        return "\n".join(complaints) if readers(call.text) else output
    return output if _ONE_SETTING.fullmatch(output) and not any(map(holds_secrets, printer.arguments)) else ""


def _printer(command: str) -> Job | None:
    """The first job that prints a file, by itself or through filters."""
    found = None
    for job in jobs_of(command):
        if job.piped:
            found = found if job.program.lower() in _PRINTERS or readers(job.text) else None
        elif found:
            break
        elif job.program.lower() in _PRINTERS and job.arguments and not job.script:
            found = job if readers(job.text) else None
        elif job.program == "git" and re.match(r"git (?:show \S+:|blame|grep|cat-file)", job.text):
            found = job
        found = None if job.writes else found
    return found


def _forget_requests(path: Path) -> tuple[list[range], list[str]]:
    """The lines from each prompt that led to `mem forget` to the next, and the texts that it erased.

    The prompt and the reply name what was to go, and are read only after it has gone.
    """
    if not _mentions_forget(path):
        return [], []
    reader = open_transcript(path, trust_scripts=True)
    prompts = [0, *(turn.line for turn in reader.turns() if turn.role == "user"), 2**62]
    requests, phrases = [], []
    for line, command in reader.erasures:
        following = bisect_right(prompts, line)
        requests.append(range(prompts[following - 1], prompts[following]))
        for job in jobs_of(command):
            words = [part for word in job.arguments for part in word.split("=", word.startswith("--"))]
            phrases += [comparable(b) for a, b in pairwise(words) if a == "--match" and "--dry-run" not in words]
    return requests, [phrase for phrase in phrases if len(phrase) > 1]


def _mentions_forget(path: Path) -> bool:
    with suppress(Unreadable), open_at(path, 0) as stream:
        edge = b""
        while block := stream.read(_BLOCK):
            if any(b"forget" in part and _FORGET.search(part) for part in (edge + block[:20], block)):
                return True
            edge = block[-20:]
    return False
