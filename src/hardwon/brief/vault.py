"""A project's notes in the vault. Each line of the brief links to the conversation, note or failure behind it.

`memory_notes` runs on every write, so it reads only the brief, the memories and what they cite.
"""

from collections.abc import Iterable, Iterator, Sequence

from hardwon.archive import story
from hardwon.archive.events import TURN
from hardwon.archive.file_names import FileNames, is_in_project
from hardwon.archive.outlines import OUTLINES, Outline, edited_path
from hardwon.archive.passages import in_order
from hardwon.brief.render import HEADINGS
from hardwon.brief.statements import RANKINGS
from hardwon.failures.fix_text import case_text
from hardwon.failures.fold import FAILURES
from hardwon.failures.types import KnownFailure
from hardwon.gate.events import EVIDENCE
from hardwon.ids import brief_id
from hardwon.store.events import TRANSCRIPT
from hardwon.store.records import Records
from hardwon.store.vault.markup import escape, fence, inline, link, note, quote, safe_name
from hardwon.store.vault.rows import best_rows
from hardwon.text.plain import clip, one_line
from hardwon.types.events import SHARED
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node
from hardwon.types.points import Point

LATEST, MOST_FAILURES, MOST_FILES, MOST_LINKS = 10, 500, 40, 3
RECURRING = 2
"""In how many conversations a failure must have shown, to get a note. That is its row's rank."""


def memory_notes(records: Records, project: str) -> dict[str, str]:
    clause, values = records.where(kind=("passage", "evidence", "note", "case"), project=project)
    if project == SHARED or not records.db.execute(f"SELECT 1 FROM nodes{clause} LIMIT 1", values):
        return {}
    return dict(_ProjectNotes(records, project).render())


def conversation_notes(records: Records, project: str, about: str) -> dict[str, str]:
    """It is rendered again only when this conversation changes, so it tells of nothing else."""
    kept = records.nodes_with([event.id for event in records.events(EVIDENCE, project=project, about=about)])
    outline = next(iter(records.rows(OUTLINES, project=project, key=about)), None)
    if not (kept or (outline and outline.title)):
        return {}
    seen = next((event.data for event in records.events(TRANSCRIPT, project=project, about=about)), None)
    folder, turns = _Folder(records, project), in_order(records.events(TURN, project=project, about=about))
    start = seen.place.folder if seen else ""
    edited = (
        FileNames([start]).of(path, start) for path in dict.fromkeys(edited_path(turn.data) for turn in turns) if path
    )
    changed = list(dict.fromkeys(filter(is_in_project, edited)))[:MOST_FILES]
    ended, path = story.last_said(turns, "agent"), folder.conversation(about, outline)
    source = {"agent": seen.agent, "branch": seen.place.branch, "source": seen.path} if seen else {}
    text = note(
        path,
        {"project": folder.name, "level": "L0", **source},
        f"# {escape(outline.title if outline and outline.title else 'A conversation')}",
        folder.part_of,
        _listing("Asked", [inline(story.line(turns[number].data.text)) for number in story.requests(turns)]),
        _listing("Changed", list(map(escape, changed))),
        f"## How it ended\n\n{quote(clip(ended, 1500))}" if ended else "",
        "## Evidence" if kept else "",
        *map(_quoted, kept),
    )
    return {path: text}


class _Folder:
    def __init__(self, records: Records, project: str) -> None:
        self.name = records.projects().name(project)
        self.path = f"projects/{safe_name(self.name)}"
        self.brief, self.notes = f"{self.path}/brief.md", f"{self.path}/notes.md"
        self.part_of = f"Part of {link(self.brief, self.name)}."

    def conversation(self, about: str, outline: Outline | None) -> str:
        day = (outline and outline.times[0][:10]) or "undated"
        return f"{self.path}/conversations/{safe_name(f'{day} {about[:10]}')}.md"

    def failure(self, signature: str) -> str:
        return f"{self.path}/failures/{safe_name(signature)}.md"

    def memory(self, standing: str) -> str:
        return f"{self.path}/memory/{safe_name(standing)}.md"


class _ProjectNotes:
    def __init__(self, records: Records, project: str) -> None:
        self._records, self._project, self._folder = records, project, _Folder(records, project)
        self._points = [point for row in records.rows(RANKINGS, project=project) for point in row.points]
        self._memories = sorted(
            records.nodes(project=project, level="L1", kind="memory"), key=lambda node: node.standing
        )
        self._failures = best_rows(records, FAILURES, project, MOST_FAILURES, RECURRING)
        cited = [id_ for point in self._points for id_ in point.cites]
        self._cited = records.entries({*cited, *(id_ for memory in self._memories for id_ in memory.parents)})
        groups = {entry.group for entry in self._cited.values()}
        self._outlines = {row.transcript: row for row in records.rows(OUTLINES, project=project, key=groups)}

    def render(self) -> Iterator[tuple[str, str]]:
        folder = self._folder
        notes = list(self._records.nodes(project=self._project, level="L0", kind="note"))
        yield folder.brief, self._brief(bool(notes))
        if notes:
            yield self._note(folder.notes, "L0", "Notes and corrections", *map(_quoted, notes))
        for memory in self._memories:
            evidence = _listing("Evidence", list(self._links(memory.parents, with_text=True)))
            title = memory.details.get("question", memory.standing)
            yield self._note(folder.memory(memory.standing), "L1", title, _outline(memory.text), evidence)
        for failure in self._failures:
            times = f"Seen {failure.seen} times in {failure.conversations} conversations, last on {failure.time[:10]}."
            fixes = [f"## Fix `{fix.id[:8]}`\n\n{fence(case_text(fix))}" for fix in failure.cases]
            shown = fence(f"$ {failure.command}\n{failure.error}" if failure.command else failure.error)
            blocks = (times, shown, *(fixes or ["No fix is known."]))
            yield self._note(folder.failure(failure.signature), "L0", _title(failure), *blocks)

    def _note(self, path: str, level: str, title: str, *blocks: str) -> tuple[str, str]:
        folder = self._folder
        return path, note(path, {"project": folder.name, "level": level}, f"# {escape(title)}", folder.part_of, *blocks)

    def _brief(self, has_notes: bool) -> str:
        folder, memories = self._folder, self._memories
        latest = [row for row in best_rows(self._records, OUTLINES, self._project, LATEST, 1) if row.title]
        further = [link(folder.memory(n.standing), n.details.get("question", n.standing)) for n in memories]
        return note(
            folder.brief,
            {"project": folder.name, "level": "L2", "id": self._points and brief_id(self._project)},
            f"# {escape(folder.name)}",
            *(
                _listing(heading, [self._line(point) for point in self._points if point.kind == kind])
                for kind, heading in HEADINGS.items()
            ),
            _listing("Memory", further + [link(folder.notes, "Notes and corrections")] * has_notes),
            _listing("Recurring failures", [link(folder.failure(f.signature), _title(f)) for f in self._failures]),
            _listing(
                "Latest conversations",
                [link(folder.conversation(row.transcript, row), f"{row.times[-1][:10]} {row.title}") for row in latest],
            ),
        )

    def _line(self, point: Point) -> str:
        return " ".join([inline(point.text), *list(self._links(point.cites))[:MOST_LINKS]])

    def _links(self, ids: Iterable[str], with_text: bool = False) -> Iterator[str]:
        for entry in filter(None, map(self._cited.get, ids)):
            node, (path, block) = entry.node, self._target(entry)
            label = (
                f"{node.time[:10]} {clip(one_line(node.text), 70)}" if with_text else f"({node.time[:10] or 'source'})"
            )
            if path:
                yield link(path, label, block)

    def _target(self, entry: Indexed) -> tuple[str, str]:
        """A note and a block in it. A note that was made for every project has none here."""
        node, outline = entry.node, self._outlines.get(entry.group)
        if node.project != self._project:
            return "", ""
        if node.kind == "note":
            return self._folder.notes, node.id
        if node.kind == "evidence":
            return self._folder.conversation(entry.group, outline), node.id
        if any(failure.signature == node.details.get("signature") for failure in self._failures):
            return self._folder.failure(node.details["signature"]), ""
        return self._folder.conversation(entry.group, outline) if outline and outline.title else "", ""


def _title(failure: KnownFailure) -> str:
    return clip(one_line(failure.error.strip().rpartition("\n")[2] or failure.command), 90)


def _quoted(node: Node) -> str:
    details = node.details
    facts = [node.time[:10], node.standing, details.get("role"), node.author, details.get("pinned") and "pinned"]
    facts += [node.source and f"line {node.source.line}"]
    heading = f"**{escape(' · '.join(filter(None, facts)) or node.kind)}** `{node.id[:8]}`"
    replaced = f", replaced by `{details['superseded_by'][:8]}`" if "superseded_by" in details else ""
    return f"{heading}{replaced}\n\n{quote(node.text)}\n\n^{node.id}"


def _listing(title: str, items: Sequence[str]) -> str:
    return f"## {title}\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def _outline(text: str) -> str:
    """A memory keeps its headings and bullets; what follows them is quoted text."""
    lines = []
    for line in text.splitlines():
        opening = next((mark for mark in ("## ", "- ") if line.startswith(mark)), "")
        lines.append(opening + inline(line[len(opening) :]))
    return "\n".join(lines)
