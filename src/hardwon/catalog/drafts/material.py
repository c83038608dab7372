"""What a skill is drafted from: routines with their traps and rules, a memory, or a case. Nothing is reworded."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from hardwon.archive.chunks import archived_turns
from hardwon.brief.show import ranking
from hardwon.catalog.drafts.document import Instruction, Outline, Section, skill_name, topics
from hardwon.catalog.drafts.routines import VARIES, Routine, Use, routines
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.failures.events import EXPLANATION
from hardwon.failures.fix_text import track_record
from hardwon.failures.fold import TRAPS, failures
from hardwon.failures.harm import harm_in, warning
from hardwon.failures.types import KnownFix
from hardwon.gate.standing import queries_of
from hardwon.ids import memory_id
from hardwon.store.events import TRANSCRIPT
from hardwon.store.filing import project_key
from hardwon.store.nodes import find_node
from hardwon.store.records import Records
from hardwon.store.store import Store
from hardwon.store.vault.markup import fence, inline
from hardwon.text.plain import clip, one_line
from hardwon.text.words import terms
from hardwon.types.nodes import Node
from hardwon.types.points import Point

MOST_ROUTINES, MOST_POINTS = 3, 8
FEWEST_STATEMENTS = 3
"""Unless one is the person's own note, which they wrote to be followed."""


class Material(Struct, frozen=True):
    project: str
    name: str
    outline: Outline
    events: list[str]
    """Every event whose text the outline holds."""


def gather(store: Store, origin: str, project: str | None, about: str = "") -> Material:
    """`about` keeps only the routines and statements that share a word with it."""
    try:
        node = find_node(store, origin)
    except NotFound:
        return _from_memory(store, project_key(store, project), origin, about)
    if node.kind == "memory":
        return _from_memory(store, node.project, node.standing, about)
    known = failures(store.records, project=node.project, signature=node.details.get("signature", ""))
    fix = next((fix for failure in known for fix in failure.cases if fix.id == node.id), None)
    if fix is None:
        raise HardwonError(f"{node.id[:8]} is no case (its kind is {node.kind}). `mem cases` lists them.")
    if fix.doubt:
        raise HardwonError(f"Case {node.id[:8]} is unverified ({fix.doubt}). If it works, say so with `mem feedback`.")
    if fix.harm:
        raise HardwonError(f"Case {node.id[:8]} has a step that {fix.harm}, and an agent runs a skill without asking.")
    return _from_case(store.records, node, fix)


def _from_memory(store: Store, key: str, standing: str, about: str) -> Material:
    records, questions = store.records, {query.id: query.question for query in queries_of(store, key)}
    project = records.projects().name(key)
    if standing not in questions:
        raise NotFound(f'"{standing}" is neither a standing query{did_you_mean(standing, questions)} nor a case\'s id.')
    memory = records.node(memory_id(key, standing))
    nodes = records.located(list(records.entries(memory.parents if memory else ()).values()))
    nodes = sorted((node for node in nodes if _is_about(node.text, about)), key=lambda node: (node.time, node.id))
    notes = [node for node in nodes if node.kind == "note" or node.details.get("pinned")]
    name = skill_name(project, about or standing)
    if standing == "procedures" and (found := _routines(records, key, about)):
        return _from_routines(records, key, name, found, notes)
    if len(nodes) < FEWEST_STATEMENTS and not notes:
        lack = "no sequence of commands has passed in several conversations, and " if standing == "procedures" else ""
        raise HardwonError(
            f'There is too little for a skill on "{about or standing}" in {project}: {lack}the memory has '
            f"{len(nodes)} of the {FEWEST_STATEMENTS} statements needed. Nothing was written. `mem remember` adds one."
        )
    named = topics([node.text for node in nodes])
    above_all = f", above all on {', '.join(named)}" if named else ""
    outline = Outline(
        description=f"The {standing.replace('-', ' ')} of {project}. Use when working in {project}{above_all}.",
        when=inline(f"When working in {project}. It answers: {questions[standing]}")
        + "\n\nEach step below was said on its own, the oldest first. Take those that bear on the task.",
        sections=[Section("Steps", list(map(_said, nodes)), ordered=True)],
    )
    return Material(key, name, outline, [node.id for node in nodes])


def _routines(records: Records, key: str, about: str) -> list[Routine]:
    found = routines(archived_turns(records, event.about) for event in records.events(TRANSCRIPT, project=key))
    return [each for each in found if _is_about(" ".join(step.typed for step in each.steps), about)][:MOST_ROUTINES]


def _from_routines(records: Records, key: str, name: str, found: Sequence[Routine], notes: Sequence[Node]) -> Material:
    project, steps = records.projects().name(key), [step for routine in found for step in routine.steps]
    ranked, noted = ranking(records, key), {node.id for node in notes}
    unwanted = noted | {point.id for point in ranked.dropped}
    known = {
        p.id: p for p in (*ranked.points, *ranked.narrow, *records.rows(TRAPS, project=key)) if p.kind != "command"
    }
    points = [point for point in known.values() if point.id not in unwanted and _bears_on(point, steps)]
    traps = [point for point in points if point.kind in ("trap", "pitfall")][:MOST_POINTS]
    rules = [point for point in points if point.kind in ("rule", "procedure")][:MOST_POINTS]
    commands = ", ".join(dict.fromkeys(step.name for step in steps))
    outline = Outline(
        description=f"The routines of {project}: which commands to run, in which order, and what goes wrong. Use "
        f"before running any of these there: {commands}.",
        when=inline(f"When a task in {project} needs a command below. Each routine passed in this order.")
        + (f" `{VARIES}` stands for arguments that vary." if any(VARIES in step.typed for step in steps) else ""),
        sections=[
            *(Section(_title(routine), list(_steps(routine)), ordered=True) for routine in found),
            Section("Rules", [*map(_said, notes), *map(_point, rules)]),
            Section("Traps", list(map(_point, traps))),
        ],
    )
    cited = [id_ for point in (*rules, *traps) for id_ in (point.id, *point.cites)]
    behind = [id_ for entry in records.entries(cited).values() for id_ in entry.node.details.get("events", ())]
    return Material(key, name, outline, [*(step.turn for step in steps), *noted, *cited, *behind])


def _title(routine: Routine) -> str:
    return inline(f"From `{routine.steps[0].name}` to `{routine.steps[-1].name}`")


def _steps(routine: Routine) -> Iterator[Instruction]:
    source = f"{_title(routine)}: passed in {routine.conversations} conversations, {routine.time[:10] or 'undated'}"
    for step in routine.steps:
        where = inline(f"In `{step.folder}`:") + " " if step.folder else ""
        example = f", for example {_code(step.example)}" if step.example else ""
        yield Instruction(f"{where}{_code(step.typed)}{example}", source)


def _code(command: str) -> str:
    return f"`` {command} ``" if "`" in command else f"`{command}`"


def _bears_on(point: Point, steps: Sequence[Use]) -> bool:
    """By a command that it applies to, or by a step's last word: "commit" for `git commit`."""
    commands = [command.split() for command in point.applies.commands]
    names = [step.name.split() for step in steps]
    by_command = any(set(name) <= set(command) or set(command) <= set(name) for name in names for command in commands)
    words = terms(point.text) if point.kind == "rule" else frozenset()
    return by_command or any(terms(name[-1]) <= words for name in names if terms(name[-1]) - {"add", "creat"})


def _is_about(text: str, about: str) -> bool:
    return not about or bool(terms(text) & terms(about))


def _from_case(records: Records, node: Node, fix: KnownFix) -> Material:
    project, error = records.projects().name(node.project), one_line(fix.error)
    steps = [f"{'Run' if step.kind == 'command' else 'Edit'}:\n{fence(step.text)}" for step in fix.steps]
    if fix.check and not (fix.steps and fix.steps[-1].text == fix.check):
        steps.append(f"Check that the error is gone:\n{fence(fix.check)}")
    source = f"{_provenance(node)}; it {track_record(fix)}"
    outline = Outline(
        description=f"A known fix in {project}. Use when {clip(one_line(fix.command), 120)} fails with: {error}",
        when=f"When this command:\n\n{fence(fix.command)}\n\nfails with:\n\n{fence(fix.error)}",
        sections=[
            Section("Steps", [Instruction(step, source) for step in steps], ordered=True),
            Section("What the agent said", [Instruction(_quoted(fix.explanation), source)] if fix.explanation else []),
        ],
    )
    said = records.events(EXPLANATION, project=node.project)
    events = [node.id, *node.details.get("events", ()), *(e.id for e in said if e.data.text in fix.explanation)]
    words = [word for word in skill_name(error).split("-") if word.isalpha() and word != "error"]
    return Material(node.project, skill_name("fix", project, *words[:4]), outline, events)


def _said(node: Node) -> Instruction:
    return Instruction(_quoted(node.text), _provenance(node))


def _point(point: Point) -> Instruction:
    source = ", ".join(filter(None, [f"a {point.kind}", point.time[:10], f"`{point.id[:8]}`"]))
    return Instruction(_quoted(point.text), source)


def _quoted(text: str) -> str:
    """Prose stays text in the vault, and commands stay as they were typed."""
    parts = re.split(r"```(?:[a-z]+(?=\s))?(.*?)```", text, flags=re.S)
    blocks = [fence(part) if n % 2 else inline(re.sub(r"\*\*(?!/)", "", part)) for n, part in enumerate(parts)]
    return "\n".join(filter(None, [*blocks, warning(harm) if (harm := harm_in(text)) else ""]))


def _provenance(node: Node) -> str:
    role = node.details.get("role")
    who = "a note" if node.kind == "note" else "the user" if role == "user" else node.agent or "an agent"
    where = f"{Path(node.source.path).name} line {node.source.line}" if node.source and node.source.path else ""
    return inline(", ".join(filter(None, [who, node.time[:10], where, f"`{node.id[:8]}`"])))
