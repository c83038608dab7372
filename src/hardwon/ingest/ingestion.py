"""One ingest. It holds the store's lock to plan and to commit, and not while it reads."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hardwon.agents.options import agent_options
from hardwon.agents.paths import exists
from hardwon.agents.transcripts import packed
from hardwon.agents.transcripts.reader import open_transcript
from hardwon.errors import HardwonError
from hardwon.gate.configured import default_gate, gate_weights
from hardwon.gate.guard import CycleGuard
from hardwon.gate.recording import decision_draft, evidence_drafts
from hardwon.gate.standing import queries_of
from hardwon.ids import stable_id
from hardwon.ingest.events import PROGRESS, ProgressData
from hardwon.ingest.legs import Walls, predates_clone
from hardwon.ingest.lessons import Ending, Job, Lesson, redacted_place
from hardwon.ingest.pausing import past_pauses
from hardwon.ingest.progress import STREAMS, Progress, logged_path
from hardwon.ingest.workers import all_lessons
from hardwon.redact import redact
from hardwon.store.events import TRANSCRIPT
from hardwon.store.exclusions import Exclusions
from hardwon.store.filing import Filing, own_projects, project_at, record
from hardwon.store.store import Store
from hardwon.types.answers import IngestReport, Skip
from hardwon.types.events import Draft
from hardwon.types.gating import StandingQuery
from hardwon.types.turns import Transcript

FIRST_COMMIT, LARGEST_COMMIT, SMALLEST_COMMIT = 1500, 5000, 1000
"""In events. The first and the last are small, so that nearly all indexing is done while the readers are at work."""
LONG_INGEST, FIRST_BRIEF = 64 << 20, 4 << 20
"""In bytes. A long ingest writes the briefs after its first few transcripts, and again at each fourfold of that."""
SAME_AGE = 3600
"""In seconds. Files that were copied together keep the order of their names."""
PROBLEMS_NAMED = 5


class _Opened(Struct, frozen=True):
    file: Path
    transcript: Transcript
    status: os.stat_result
    """From before it is read, so that whatever is written meanwhile counts as a change."""
    earlier: ProgressData | None


class _Planned(Struct, frozen=True):
    job: Job
    transcript: Transcript
    project: str
    status: os.stat_result

    @property
    def unread(self) -> int:
        return max(self.status.st_size - (self.job.progress.resume.offset if self.job.progress else 0), 0)


class Ingestion:
    """`named`: whether the user gave the paths, and so wants to hear of each file that is left out."""

    def __init__(self, store: Store, project: str | None, named: bool) -> None:
        self._store, self._project, self._named = store, project, named
        self._exclusions = store.config.section("exclude", Exclusions)
        self._trust_scripts = agent_options(store.config).scripted_prompts == "person"
        self._weights = gate_weights(store)
        self._pauses = past_pauses(store)
        self._gate = default_gate(self._weights)
        self._filing = Filing(own_projects(store))
        self._guard = CycleGuard(store)
        self._queries: dict[str, tuple[StandingQuery, ...]] = {}
        self._pending: dict[str, list[Draft]] = defaultdict(list)
        self._report = IngestReport()

    def run(self, files: Sequence[Path], again: bool) -> IngestReport:
        with self._store.writing():
            plans = self._plans(files, again)
        sizes, report = [plan.unread for plan in plans], self._report
        total, read, committed = sum(sizes), 0, 0
        enough, milestone = FIRST_COMMIT, FIRST_BRIEF if total > LONG_INGEST else math.inf
        with self._store.reporter.task("Reading transcripts", total) as advance:
            for n, lesson in all_lessons([plan.job for plan in plans], sizes):
                self._take(plans[n], lesson)
                if lesson.ending or lesson.failure:
                    advance(sizes[n])
                    read += sizes[n]
                near_end = 0 < total - read <= read - committed  # less is left to read than waits for a commit
                if read >= milestone:
                    milestone, committed = read * 4, read
                    self._commit(finish=True)
                elif sum(map(len, self._pending.values())) >= (SMALLEST_COMMIT if near_end else enough):
                    enough, committed = min(enough * 2, LARGEST_COMMIT), read
                    self._commit(finish=False)
            self._commit(finish=True)
        names = self._store.records.projects()
        report.projects = sorted({names.name(plan.project) for plan in plans})
        report.update_rate = round(report.accepted / report.chunks, 4) if report.chunks else 0.0
        return report

    def _plans(self, files: Sequence[Path], again: bool) -> list[_Planned]:
        """In the order of reading: the current folder's project, and the newest first."""
        progress = Progress(self._store.records)
        changed = list(files) if again else progress.changed(files)
        opened = [found for file in changed if (found := self._open(file, None if again else progress))]
        # A transcript that names its remote can place those that only name a folder, so it is filed first.
        opened.sort(key=lambda found: not self._filing.locate(found.transcript.place)[1])
        plans, here = [self._plan(found) for found in opened], None
        with suppress(FileNotFoundError):  # the folder was deleted under the shell
            here = project_at(self._store.records.projects(), os.getcwd())
        walls = Walls.of(self._filing.projects, self._exclusions, named=bool(self._project))
        plans = [replace(plan, job=replace(plan.job, walls=walls)) for plan in plans]
        return sorted(plans, key=lambda plan: (plan.project != here, -(plan.status.st_mtime // SAME_AGE)))

    def _open(self, file: Path, progress: Progress | None) -> _Opened | None:
        if self._exclusions.covers_path(str(file)):
            return self._skip(file, "excluded in config.yaml")
        try:
            status, reader = packed.status(file), open_transcript(file)
            earlier = progress.lowest(file, reader.transcript.key) if progress else None
            if earlier and reader.fingerprint(earlier.end.offset) != earlier.fingerprint:
                earlier = None
        except (OSError, HardwonError) as error:
            return self._skip(file, getattr(error, "strerror", None) or str(error))
        if self._store.records.erased([reader.transcript.key]):
            return self._skip(file, "it was forgotten") if self._named else None
        if self._is_excluded(reader.transcript):
            return self._skip(file, "excluded in config.yaml")
        return _Opened(file, reader.transcript, status, earlier)

    def _plan(self, opened: _Opened) -> _Planned:
        transcript, project = self._file(opened.transcript, opened.file, self._project)
        if project not in self._queries:
            self._queries[project] = tuple(queries_of(self._store, project))
        job = Job(
            str(opened.file),
            self._queries[project],
            self._weights,
            opened.earlier,
            self._pauses,
            self._trust_scripts,
            project,
        )
        return _Planned(job, transcript, project, opened.status)

    def _is_excluded(self, transcript: Transcript) -> bool:
        root, remote = self._filing.locate(transcript.place)
        known = self._filing.recognise(transcript.place) if self._exclusions.projects else None
        names = [self._project or "", *([known.name, *known.given_names] if known else [])]
        return self._exclusions.covers(transcript.place.folder, root, remote) or self._exclusions.covers_project(*names)

    def _file(self, found: Transcript, file: Path, name: str | None) -> tuple[Transcript, str]:
        """Log the transcript under its project. One that is known stays where it is."""
        store = self._store
        place = redacted_place(replace(found.place, remote=self._filing.locate(found.place)[1]))
        transcript = replace(found, conversation=redact(found.conversation), path=logged_path(file), place=place)
        event_id = stable_id(transcript.key, "transcript")
        if known := store.records.event(event_id, Transcript):
            project = known.project
        else:
            if earlier := not name and predates_clone(found, file):
                transcript = replace(transcript, place=replace(place, remote=""))
            project, seen = self._filing.file(found.place, name, earlier)
            record(store, seen)
        if not (known and (known.data.path == transcript.path or exists(known.data.path))):
            revision = known.revision + 1 if known else 0
            draft = TRANSCRIPT.draft(event_id, transcript, transcript.key, (transcript.key,), revision=revision)
            self._pending[project].append(draft)
        return transcript, project

    def _take(self, plan: _Planned, lesson: Lesson) -> None:
        if lesson.leg:
            if self._store.records.erased([lesson.leg.key]):
                return
            transcript, project = self._file(lesson.leg, Path(plan.job.path), None)
            plan = replace(plan, transcript=transcript, project=project)
        pending, gate = self._pending[plan.project], (self._gate.name, self._gate.version)
        pending += [*lesson.turns, *lesson.findings]
        for chunk, decision in lesson.decisions:
            decision = self._guard.filter(chunk, decision)
            evidence = evidence_drafts(plan.transcript, chunk, decision.quotes, *gate)
            pending += [*evidence, decision_draft(plan.transcript, chunk, decision, evidence, *gate)]
        if lesson.failure:
            self._skip(Path(plan.job.path), lesson.failure)
        if lesson.ending:
            self._finish(plan, lesson.ending)

    def _finish(self, plan: _Planned, ending: Ending) -> None:
        key, path = plan.transcript.key, plan.transcript.path
        self._report.transcripts += 1
        problems = [
            problem for problem in ending.problems if not plan.job.progress or problem[0] > plan.job.progress.end.line
        ]
        for line, reason in problems[:PROBLEMS_NAMED]:
            self._skip(Path(path), f"line {line}: {reason}")
        if len(problems) > PROBLEMS_NAMED:
            self._skip(Path(path), f"{len(problems) - PROBLEMS_NAMED} more damaged lines")
        for stream in STREAMS:
            file = path, plan.status.st_size, plan.status.st_mtime_ns, ending.fingerprint
            data = ProgressData(stream, *file, ending.end, ending.gated, ending.resume, ending.recalled)
            event_id = stable_id(key, "progress", stream, path)
            revision = self._store.records.revisions([event_id]).get(event_id, -1) + 1
            draft = PROGRESS.draft(event_id, data, key, (key,), revision=revision)
            self._pending[plan.project].append(replace(draft, stream=stream))

    def _commit(self, *, finish: bool) -> None:
        with self._store.writing(finish=False):
            for project, drafts in self._pending.items():
                for draft in self._store.append(project, drafts, redacted=True):
                    self._report.cases += draft.type == "case"
                    self._report.chunks += draft.type == "decision"
                    self._report.accepted += draft.type == "decision" and bool(draft.data.evidence)
            if finish:
                self._store.catch_up()
        self._pending.clear()

    def _skip(self, file: Path, reason: str) -> None:
        self._report.skipped.append(Skip(logged_path(file), reason))
