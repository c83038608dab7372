"""Labels in the log: who found which evidence in a chunk."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from hardwon.archive.chunks import archived_chunks
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.gate.llm import LlmGate, Undecided
from hardwon.gate.llm.estimate import estimate
from hardwon.gate.llm.usage import metered, required_llm
from hardwon.gate.llm.windows import locate, piece_of
from hardwon.gate.llm.withheld import is_withheld
from hardwon.gate.standing import queries_of
from hardwon.ids import stable_id
from hardwon.store.store import Store
from hardwon.training.events import LABEL, LabelData, Labeller
from hardwon.training.labelled import Labelled, Mark
from hardwon.types.events import Draft, Event, new_id, now
from hardwon.types.gating import Chunk
from hardwon.types.turns import Transcript


class Archived(Struct, frozen=True):
    project: str
    transcript: Transcript
    chunk: Chunk


class _Quoted(Struct, frozen=True, forbid_unknown_fields=True):
    standing: str
    quote: str
    question: str = ""


class _Line(Struct, frozen=True):
    chunk: str
    evidence: list[_Quoted] | None


def archive(store: Store, project: str | None = None) -> dict[str, Archived]:
    """Chunks by id, each transcript's in order."""
    key = store.records.projects().find(project) if project else None
    return {
        chunk.id: Archived(transcript.project, transcript.data, chunk)
        for transcript, chunks in archived_chunks(store.records, key)
        for chunk in chunks
    }


def logged_labels(store: Store, names: Collection[str] = ()) -> list[Event[LabelData]]:
    """Those of the named labellers, or of all. The last for a chunk is the best: a person's, then the latest."""
    events = store.records.events(LABEL)
    known = {event.data.labeller.name for event in events}
    if not known:
        raise NotFound("There are no labels yet. `mem label` makes them.")
    for name in sorted(set(names) - known):
        raise NotFound(f'Nobody named "{name}" has labelled anything{did_you_mean(name, known)}.')
    chosen = [event for event in events if not names or event.data.labeller.name in names]
    return sorted(chosen, key=lambda event: event.data.labeller.kind == "person")


def labelled_chunks(store: Store, labels: Iterable[Event[LabelData]]) -> list[Labelled]:
    marks = {event.about: event.data.marks for event in labels}
    return [
        Labelled(each.project, each.transcript.conversation or each.transcript.key, each.chunk, marks[id_])
        for id_, each in archive(store).items()
        if id_ in marks
    ]


def unlabelled(store: Store, name: str, project: str | None, limit: int) -> list[Archived]:
    """A fixed random sample of what `name` has not labelled. What others have comes first, to calibrate against."""
    events = store.records.events(LABEL)
    own, others = ({e.about for e in events if (e.data.labeller.name == name) is mine} for mine in (True, False))
    left = [each for id_, each in archive(store, project).items() if id_ not in own]
    return sorted(left, key=lambda each: (each.chunk.id not in others, stable_id("sample", each.chunk.id)))[:limit]


def save_labels(store: Store, labeller: Labeller, labels: Sequence[tuple[Archived, Sequence[Mark]]]) -> None:
    with store.writing():
        for project in sorted({each.project for each, _ in labels}):
            drafts = [_draft(labeller, each, marks) for each, marks in labels if each.project == project]
            store.append(project, drafts)


def label_by_model(store: Store, model: str, chunks: Sequence[Archived], approve: Callable[[str], None]) -> int:
    """Each label is saved at once. A chunk that the model cannot decide stays without one."""
    llm, saved = required_llm(store, model), 0
    queries = {key: queries_of(store, key) for key in {each.project for each in chunks} if not is_withheld(store, key)}
    chunks = [each for each in chunks if each.project in queries]
    with metered(store, llm) as meter:
        approve(estimate([([each.chunk], queries[each.project]) for each in chunks], llm, meter.budget))
        with store.reporter.task("Labelling", len(chunks)) as advance:
            for each in chunks:
                with suppress(Undecided):
                    quotes = LlmGate(meter.loop).decide(each.chunk, queries[each.project], {}).quotes
                    marks = [Mark(quote.standing, quote.start, quote.end) for quote in quotes]
                    save_labels(store, Labeller(model, "model"), [(each, marks)])
                    saved += 1
                advance(1)
    if missed := len(chunks) - saved:
        store.reporter.warn(f"Chunks left without a label: {missed}. The replies did not parse or quoted nothing real.")
    return saved


def sheet(store: Store, chunks: Iterable[Archived]) -> Iterator[dict[str, object]]:
    """Lines whose `evidence` a labeller fills in."""
    projects = store.records.projects()
    for each in chunks:
        yield {
            "chunk": each.chunk.id,
            "project": projects.name(each.project),
            "path": each.transcript.path,
            "line": each.chunk.turn.line,
            "role": each.chunk.turn.role,
            "text": each.chunk.text,
            "evidence": None,
        }


def read_sheet(store: Store, path: Path) -> list[tuple[Archived, Sequence[Mark]]]:
    """The lines that are filled in. One mistake refuses the whole file."""
    chunks, labels = archive(store), {}
    standing = {key: [q.id for q in queries_of(store, key)] for key in {each.project for each in chunks.values()}}
    for number, text in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1):
        try:
            line = msgspec.json.decode(text, type=_Line) if text.strip() else None
            if line and line.evidence is not None:
                if not (each := chunks.get(line.chunk)):
                    raise ValueError(f'the archive has no chunk "{line.chunk}"; `mem label --sheet` lists them')
                labels[line.chunk] = each, list(_marks(each.chunk, line.evidence, standing[each.project]))
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise HardwonError(f"{path} line {number}: {error}. No label was saved.") from None
    return list(labels.values())


def _marks(chunk: Chunk, evidence: Iterable[_Quoted], standing: Sequence[str]) -> Iterator[Mark]:
    for quoted in evidence:
        if quoted.standing not in standing:
            raise ValueError(f'"{quoted.standing}" is no standing query{did_you_mean(quoted.standing, standing)}')
        if not (span := locate(quoted.quote, [piece_of(chunk)])):
            raise ValueError("a quote is too short, or does not occur in the chunk's text")
        yield Mark(quoted.standing, span.start, span.end, quoted.question)


def _draft(labeller: Labeller, each: Archived, marks: Sequence[Mark]) -> Draft:
    sources = each.chunk.turn.id, each.transcript.key
    return LABEL.draft(new_id(), LabelData(labeller, tuple(marks)), each.chunk.id, sources, now())
