"""Learning from use: a request, and the one playbook that an agent then ran with success."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from pathlib import PurePath

from msgspec import Struct

from hardwon.archive.events import TurnData
from hardwon.store.events import TRANSCRIPT
from hardwon.store.records import Records, Row, Table
from hardwon.text.plain import one_line
from hardwon.text.shell import jobs_of
from hardwon.text.tokens import content_tokens
from hardwon.types.events import Event

LONGEST_REQUEST = 300
"""A longer message asks for more than a playbook."""
_REHEARSALS = {"--check", "-C", "--syntax-check", "--list-tasks", "--list-hosts", "--list-tags", "--help", "-h"}
_TAKE_A_FILE = {"-i", "--inventory", "--inventory-file", "-e", "--extra-vars"}
_FAILED = re.compile(r"(failed|unreachable)=[1-9]|^\[?ERROR[!\]]|no hosts matched", re.M)
_ASSENT = {"ahead", "again", "continue", "good", "go", "looks", "now", "ok", "please", "run", "sure", "try", "yes"}


class Run(Struct, frozen=True):
    request: str
    playbook: str
    """As typed."""
    folder: str
    """What the command's `cd` made of the conversation's folder."""
    transcript: str
    time: str


RUNS = Table("playbook_runs", Run)


def build_runs(project: str, events: Sequence[Event[TurnData]]) -> Iterator[Row]:
    """A request that led to several playbooks says nothing about any one of them."""
    request: Event[TurnData] | None = None
    ran: dict[str, tuple[Event[TurnData], set[tuple[str, str]]]] = {}
    for event in sorted(events, key=lambda event: (event.data.line, event.data.order)):
        turn = event.data
        if turn.role == "user" and (len(turn.text) > LONGEST_REQUEST or set(content_tokens(turn.text)) - _ASSENT):
            request = event  # "yes, go ahead" continues the request before it
        elif request and turn.call and turn.call.outcome == "ok" and _succeeded(turn):
            ran.setdefault(request.id, (request, set()))[1].update(_playbooks(turn.call.text))
    for asked, playbooks in ran.values():
        if len(playbooks) == 1 and len(asked.data.text) <= LONGEST_REQUEST:
            yield RUNS.row(asked.id, Run(one_line(asked.data.text), *playbooks.pop(), asked.about, asked.time))


def served_requests(records: Records, paths: Sequence[str]) -> list[tuple[str, str]]:
    """Each request with the one of `paths` that was run for it, the oldest first."""
    runs = sorted(records.rows(RUNS), key=lambda run: run.time)
    talks = records.events(TRANSCRIPT, about={run.transcript for run in runs}) if runs else []
    folders = {event.about: event.data.place.folder.replace("\\", "/") for event in talks}
    found = [(run.request, _same_file(run, folders.get(run.transcript, ""), paths)) for run in runs]
    return [(request, same[0]) for request, same in found if len(same) == 1]


def _succeeded(turn: TurnData) -> bool:
    """A pipe into `tail` hides the exit status, so the recap has a say too."""
    call = turn.call
    return bool(call and call.kind == "command" and "ansible-playbook" in call.text and not _FAILED.search(turn.text))


def _playbooks(command: str) -> Iterator[tuple[str, str]]:
    folder = ""
    for job in jobs_of(command):
        if job.program == "cd" and job.arguments:
            folder = posixpath.join(folder, job.arguments[-1])
        elif job.program == "ansible-playbook" and _REHEARSALS.isdisjoint(job.arguments):
            for before, word in pairwise(("", *job.arguments)):
                if word.endswith((".yml", ".yaml")) and before not in _TAKE_A_FILE and not word.startswith("-"):
                    yield word, folder


def _same_file(run: Run, folder: str, paths: Sequence[str]) -> list[str]:
    """In any clone. Every repository has a `site.yml`, so the folder above what was typed must agree too."""
    whole = PurePath(posixpath.normpath(posixpath.join(folder, run.folder, run.playbook))).parts
    typed = len(list(takewhile(lambda part: part not in ("..", "~", "/"), reversed(PurePath(run.playbook).parts))))
    return [path for path in paths if len(whole) > typed and PurePath(path).parts[-typed - 1 :] == whole[-typed - 1 :]]
