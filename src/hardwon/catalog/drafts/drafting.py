"""From memory to new skills: drafting one, and accepting it."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from hardwon.catalog.drafts.document import (
    LONGEST_NAME,
    VALID_NAME,
    Instruction,
    Outline,
    skill_name,
    skill_text,
    topics,
    without_mark,
)
from hardwon.catalog.entries import include_skills
from hardwon.catalog.events import SKILL_DRAFT, SkillDraftData
from hardwon.catalog.fold import draft_path
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.failures.events import EXPLANATION
from hardwon.failures.fix_text import track_record
from hardwon.failures.fold import failures
from hardwon.failures.types import KnownFix
from hardwon.gate.standing import queries_of
from hardwon.ids import memory_id
from hardwon.store.filing import project_key
from hardwon.store.nodes import find_node
from hardwon.store.records import Records
from hardwon.store.store import Store
from hardwon.store.vault.markup import fence, inline, ownership
from hardwon.text.decoding import decode
from hardwon.text.plain import clip, one_line
from hardwon.types.events import new_id, now
from hardwon.types.nodes import Node


class SkillDraft(Struct, frozen=True):
    name: str
    path: str
    text: str


class Accepted(Struct, frozen=True):
    name: str
    paths: list[str]
    catalog: str
    """The source through which it is matched from now on."""


class _Material(Struct, frozen=True):
    project: str
    name: str
    outline: Outline
    events: list[str]
    """Every event whose text the outline holds."""


def draft_skill(
    store: Store, origin: str, *, project: str | None = None, name: str | None = None, dry_run: bool = False
) -> SkillDraft:
    """Draft a skill from a standing query's memory or from a case. `origin` is the id of either."""
    if name is not None and not (VALID_NAME.fullmatch(name) and len(name) <= LONGEST_NAME):
        raise HardwonError(f'"{name}" is no valid name for a skill. Try "{skill_name(name)}".')
    material = _material(store, origin, project)
    name, records = name or material.name, store.records
    if any(event.project != material.project for event in records.events(SKILL_DRAFT, about=name)):
        raise HardwonError(f'Another project has a draft called "{name}". Choose a name with --name.')
    text = skill_text(name, material.outline)
    if not dry_run:
        turns = [source for id_ in material.events if (event := records.event(id_)) for source in event.sources]
        # Forgetting a phrase erases an event with its first source, which here need not hold the phrase.
        sources = tuple(dict.fromkeys([event_id := new_id(), *material.events, *turns]))
        store.append(material.project, [SKILL_DRAFT.draft(event_id, SkillDraftData(text), name, sources, now())])
    return SkillDraft(name, str(store.home / "vault" / draft_path(name)), text)


def accept_skill(store: Store, name: str, folders: Sequence[str | os.PathLike[str]] = ()) -> Accepted:
    """Copy a draft, with any edits, into skill folders. If one holds another skill of that name, nothing is written."""
    drafts = {event.about: event.data.text for event in store.records.events(SKILL_DRAFT)}
    if name not in drafts:
        raise NotFound(f'There is no draft "{name}"{did_you_mean(name, drafts)}. `mem skill draft` makes one.')
    file = store.home / "vault" / draft_path(name)
    text = without_mark(decode(file.read_bytes()), ownership(draft_path(name))) if file.is_file() else drafts[name]
    places = [Path(os.path.abspath(os.path.expanduser(folder)), name, "SKILL.md") for folder in folders or _defaults()]
    for place in places:
        if place.resolve().is_relative_to(store.home.resolve()):
            raise HardwonError(f"{place.parents[1]} is inside hardwon's own home, where no agent looks. Name another.")
        if os.path.lexists(place.parent) and not (place.is_file() and place.read_bytes() == text.encode()):
            raise HardwonError(f"{place.parent} exists, and is left as it is. Move it, or draft again with --name.")
    for place in places:
        if not place.is_file():
            place.parent.mkdir(parents=True)
            place.write_bytes(text.encode())
    return Accepted(name, [str(place) for place in places], include_skills(store, places))


def _defaults() -> list[Path]:
    """These two reach Claude Code, Codex, pi, Gemini CLI and OpenCode."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    return [Path.home() / ".agents" / "skills", claude / "skills"]


def _material(store: Store, origin: str, project: str | None) -> _Material:
    try:
        node = find_node(store, origin)
    except NotFound:
        return _from_memory(store, project_key(store, project), origin)
    if node.kind == "memory":
        return _from_memory(store, node.project, node.standing)
    known = failures(store.records, project=node.project, signature=node.details.get("signature", ""))
    fix = next((fix for failure in known for fix in failure.cases if fix.id == node.id), None)
    if fix is None:
        raise HardwonError(f"{node.id[:8]} is no case (its kind is {node.kind}). `mem cases` lists them.")
    if fix.doubt:
        raise HardwonError(f"Case {node.id[:8]} is unverified ({fix.doubt}). If it works, say so with `mem feedback`.")
    return _from_case(store.records, node, fix)


def _from_memory(store: Store, key: str, standing: str) -> _Material:
    records, questions = store.records, {query.id: query.question for query in queries_of(store, key)}
    project = records.projects().name(key)
    if standing not in questions:
        raise NotFound(f'"{standing}" is neither a standing query{did_you_mean(standing, questions)} nor a case\'s id.')
    memory = records.node(memory_id(key, standing))
    if memory is None:
        raise HardwonError(f'{project} has no memory for "{standing}" yet. `mem brief` shows what it has.')
    nodes = sorted(records.located(list(records.entries(memory.parents).values())), key=lambda n: (n.time, n.id))
    named = topics([node.text for node in nodes])
    about = f", above all on {', '.join(named)}" if named else ""
    outline = Outline(
        description=f"The {standing.replace('-', ' ')} of {project}. Use when working in {project}{about}.",
        when=inline(f"When working in {project}. It answers: {questions[standing]}")
        + "\n\nEach step below was said on its own, the oldest first. Take those that bear on the task.",
        steps=[Instruction(_quoted(node.text), _provenance(node)) for node in nodes],
    )
    return _Material(key, skill_name(project, standing), outline, [node.id for node in nodes])


def _from_case(records: Records, node: Node, fix: KnownFix) -> _Material:
    project, error = records.projects().name(node.project), one_line(fix.error)
    steps = [f"{'Run' if step.kind == 'command' else 'Edit'}:\n{fence(step.text)}" for step in fix.steps]
    if not (fix.steps and fix.steps[-1].text == fix.check):
        steps.append(f"Check that the error is gone:\n{fence(fix.check)}")
    outline = Outline(
        description=f"A known fix in {project}. Use when {clip(one_line(fix.command), 120)} fails with: {error}",
        when=f"When this command:\n\n{fence(fix.command)}\n\nfails with:\n\n{fence(fix.error)}",
        steps=[Instruction(step, f"{_provenance(node)}; it {track_record(fix)}") for step in steps],
        notes=[f"The agent said: {inline(fix.explanation)}"] if fix.explanation else [],
    )
    said = records.events(EXPLANATION, project=node.project)
    events = [node.id, *node.details.get("events", ()), *(e.id for e in said if e.data.text in fix.explanation)]
    words = [word for word in skill_name(error).split("-") if word.isalpha() and word != "error"]
    return _Material(node.project, skill_name("fix", project, *words[:4]), outline, events)


def _quoted(text: str) -> str:
    """Prose stays text in the vault, and commands stay as they were typed."""
    parts = re.split(r"```(?:[a-z]+(?=\s))?(.*?)```", text, flags=re.S)
    blocks = (fence(part) if n % 2 else inline(re.sub(r"\*\*(?!/)", "", part)) for n, part in enumerate(parts))
    return "\n".join(filter(None, blocks))


def _provenance(node: Node) -> str:
    role = node.details.get("role")
    who = "a note" if node.kind == "note" else "the user" if role == "user" else node.agent or "an agent"
    where = f"{Path(node.source.path).name} line {node.source.line}" if node.source and node.source.path else ""
    return inline(", ".join(filter(None, [who, node.time[:10], where, f"`{node.id[:8]}`"])))
