"""A project's notes: its brief, a note for each standing query, and its L0 by month, linked along the provenance."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from hardwon.store.records import Records
from hardwon.store.vault.markup import escape, fence, inline, link, note, quote, safe_name
from hardwon.text.plain import clip, one_line
from hardwon.types.nodes import Node


def memory_notes(records: Records, project: str) -> dict[str, str]:
    nodes = {node.id: node for node in records.nodes(project=project, level=("L0", "L1", "L2"))}
    if not nodes:
        return {}
    name = records.projects().name(project)
    return dict(_ProjectNotes(name, nodes).render())


class _ProjectNotes:
    def __init__(self, name: str, nodes: Mapping[str, Node]) -> None:
        self._name = name
        self._nodes = nodes
        self._folder = f"projects/{safe_name(name)}"
        self._brief = f"{self._folder}/brief.md"

    def render(self) -> Iterator[tuple[str, str]]:
        pages: dict[str, list[Node]] = defaultdict(list)
        for node in self._nodes.values():
            pages[self._path(node)].append(node)
        briefs = pages.pop(self._brief, [])
        months = sorted(path for path, nodes in pages.items() if nodes[0].level == "L0")
        yield self._brief, self._brief_note(briefs, months)
        for path, nodes in pages.items():
            yield path, self._month_note(path, nodes) if path in months else self._memory_note(path, nodes[0])

    def _path(self, node: Node) -> str:
        if node.level == "L2":
            return self._brief
        if node.level == "L1":
            return f"{self._folder}/memory/{safe_name(node.standing)}.md"
        month = safe_name(node.time[:7] or "undated")
        return f"{self._folder}/{'cases' if node.kind == 'case' else 'evidence'}/{month}.md"

    def _link(self, node_id: str) -> str:
        node = self._nodes[node_id]
        if node.level == "L1":
            return link(self._path(node), node.details.get("question", node.standing))
        return link(self._path(node), f"{node.time[:10]} {clip(one_line(node.text), 70)}", node.id)

    def _brief_note(self, briefs: Sequence[Node], months: Sequence[str]) -> str:
        memories = sorted((n for n in self._nodes.values() if n.level == "L1"), key=lambda n: n.standing)
        return note(
            self._brief,
            {"project": self._name, "level": "L2", "id": briefs and briefs[0].id},
            f"# {escape(self._name)}",
            *(_outline(brief.text) for brief in briefs),
            _listing("Memory", [self._link(memory.id) for memory in memories]),
            _listing("All evidence", [link(path, " ".join(path[:-3].split("/")[-2:])) for path in months]),
        )

    def _memory_note(self, path: str, memory: Node) -> str:
        return note(
            path,
            {"project": self._name, "level": "L1", "standing": memory.standing, "id": memory.id},
            f"# {escape(memory.details.get('question', memory.standing))}",
            f"Part of {link(self._brief, self._name)}.",
            _outline(memory.text),
            _listing("Evidence", [self._link(parent) for parent in memory.parents if parent in self._nodes]),
        )

    def _month_note(self, path: str, nodes: Sequence[Node]) -> str:
        blocks = [
            f"# {escape(self._name)}: {' '.join(path[:-3].split('/')[-2:])}",
            f"Part of {link(self._brief, self._name)}.",
        ]
        for node in nodes:
            facts = [node.time[:10], node.standing, node.details.get("role", ""), node.author]
            facts.append("pinned" if node.details.get("pinned") else "")
            heading = f"**{escape(' · '.join(filter(None, facts)) or node.kind)}** `{node.id[:8]}`"
            if (later := node.details.get("superseded_by", "")) in self._nodes:
                heading += f", replaced by {self._link(later)}"
            if node.source:
                heading += f"\n{escape(node.source.path)}, line {node.source.line}"
            blocks += [heading, fence(node.text) if node.kind == "case" else quote(node.text), f"^{node.id}"]
        return note(path, {"project": self._name, "level": "L0"}, *blocks)


def _listing(title: str, links: Sequence[str]) -> str:
    return f"## {title}\n\n" + "\n".join(f"- {item}" for item in links) if links else ""


def _outline(text: str) -> str:
    """An L1 or L2 keeps its headings and bullets; what follows them is quoted text."""
    lines = []
    for line in text.splitlines():
        opening = next((mark for mark in ("## ", "- ") if line.startswith(mark)), "")
        lines.append(opening + inline(line[len(opening) :]))
    return "\n".join(lines)
