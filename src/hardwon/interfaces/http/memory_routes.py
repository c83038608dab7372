"""Asking the memory and correcting it. Each route is one operation on the caller's view of the store."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from msgspec import Struct
from pydantic import Field

from hardwon.archive import provenance
from hardwon.brief import handover as handovers
from hardwon.brief import review as reviews
from hardwon.brief import show as briefs
from hardwon.catalog import playbooks as matching
from hardwon.catalog.context import context as failure_context
from hardwon.catalog.playbook_types import MappingResult
from hardwon.catalog.skills import match_skills
from hardwon.catalog.types import MOST_SKILLS, SkillMatches
from hardwon.failures import context as failures
from hardwon.failures.types import Context, KnownFailure, KnownFix
from hardwon.gate import notes
from hardwon.hook import told as tellings
from hardwon.interfaces.http.routing import WRITES, AnyProject, Body, Project, View, Who, WholeStore, WritersView, route
from hardwon.search import query as querying
from hardwon.search import timeline
from hardwon.store.filing import project_key
from hardwon.store.store import healing
from hardwon.store.vault.files import render
from hardwon.team.hosting import forget_node
from hardwon.types.answers import Answer, Brief
from hardwon.types.nodes import DEFAULT_LEVELS, LEVELS, Node
from hardwon.upkeep import stats as counting

router = APIRouter(prefix="/memory")

MOST_HITS, LONGEST_QUESTION, LONGEST_OUTPUT = 100, 4000, 1_000_000
_LEVEL = f"({'|'.join(LEVELS)})"
_NODE = "^[0-9a-f]{4,24}$"
Question = Annotated[str, Query(min_length=1, max_length=LONGEST_QUESTION)]
Count = Annotated[int, Query(ge=1, le=MOST_HITS)]
Day = Annotated[str | None, Query(max_length=10, description="A day such as 2026-03-02, which counts.")]
NodeId = Annotated[str, Path(pattern=_NODE, description="An id, or its first four or more digits.")]
NoteText = Annotated[str, Field(min_length=1, max_length=notes.LONGEST_NOTE)]


class Output(Body):
    text: Annotated[str, Field(max_length=LONGEST_OUTPUT, description="What a command printed, or a description.")]
    command: Annotated[str, Field(max_length=LONGEST_QUESTION)] = ""
    exit_code: int | None = None
    project: Annotated[str | None, Field(max_length=200)] = None


class NewNote(Body):
    text: NoteText
    project: Annotated[str, Field(min_length=1, max_length=200)]
    standing: Annotated[str | None, Field(max_length=200)] = None


class Trial(Body):
    id: Annotated[str, Field(pattern=_NODE, description="A case's.")]
    worked: bool


class Correction(Body):
    text: NoteText
    overrule: Annotated[bool, Field(description="Without it, a node that is corrected already gives 409.")] = False


class Drop(Body):
    dropped: bool


class Pin(Body):
    pinned: bool


class Failures(Struct, frozen=True):
    failures: list[KnownFailure]


class VaultNotes(Struct, frozen=True):
    notes: dict[str, str]
    """Markdown, by path."""


class Forgotten(Struct, frozen=True):
    erased: bool
    nodes: list[Node]


@route(router, "GET", "/query")
def query(
    store: View,
    text: Question,
    project: AnyProject = None,
    level: Annotated[str, Query(pattern=f"^(all|{_LEVEL}(,{_LEVEL})*)$")] = ",".join(DEFAULT_LEVELS),
    strategy: Literal["auto", "hybrid", "lexical", "semantic"] = querying.STRATEGY,
    floor: Annotated[float | None, Query(ge=0, le=1, description="0 turns the relevance floor off.")] = None,
    k: Count = 10,
) -> Answer:
    """What is known about something."""
    levels = LEVELS if level == "all" else level.split(",")
    return querying.query(store, text, project=project, levels=levels, k=k, strategy=strategy, floor=floor)


@route(router, "GET", "/recent")
def recent(
    store: View,
    project: AnyProject = None,
    file: Annotated[str | None, Query(max_length=1000, description="A path from the project's root.")] = None,
    since: Day = None,
    until: Day = None,
    k: Count = timeline.CONVERSATIONS,
) -> timeline.Timeline:
    """Conversations, the newest first: what was asked, what changed and how each ended."""
    return timeline.recent(store, project=project, file=file, since=since, until=until, k=k)


@route(router, "GET", "/handover")
def handover(store: View, project: Project) -> handovers.Handover:
    """What another agent needs to go on with a project's last conversation."""
    return handovers.handover(store, project=project)


@route(router, "GET", "/context")
def context(
    store: View,
    text: Question,
    command: Annotated[str, Query(max_length=LONGEST_QUESTION)] = "",
    exit_code: int | None = None,
    project: AnyProject = None,
) -> Context:
    """What fixed a failure before."""
    return failure_context(store, text, command=command, exit_code=exit_code, project=project)


@route(router, "POST", "/context")
def context_of_output(store: View, output: Output) -> Context:
    """The same, for output that is too long or too private for a URL."""
    return failure_context(store, **output.model_dump())


@route(router, "GET", "/cases")
def cases(
    store: View,
    project: AnyProject = None,
    fixed: bool = False,
    k: Count = 20,
    skip: Annotated[int, Query(ge=0, le=10**6)] = 0,
) -> Failures:
    """Failures with their fixes and track records, those met most often first. `fixed` keeps those with a fix."""
    known = failures.recurring(store, project=project, at_least=1, k=2**31 if fixed else skip + k)
    return Failures([failure for failure in known if failure.cases or not fixed][skip : skip + k])


@route(router, "GET", "/skills")
def skills(store: View, task: Question, k: Count = MOST_SKILLS) -> SkillMatches:
    """The skills that fit a task."""
    return match_skills(store, task, k=k)


@route(router, "GET", "/match")
def match(store: View, text: Question) -> MappingResult:
    """The playbook for a job. Nothing is run."""
    return matching.match(store, text)


@route(router, "GET", "/brief")
def brief(store: View, project: Project) -> Brief:
    """A project's brief."""
    return briefs.brief(store, project)


@route(router, "GET", "/review")
def review(store: View, project: Project) -> reviews.Review:
    """What awaits a verdict: lines of the brief, and the best candidates. Also what was dropped."""
    return reviews.review(store, project)


@route(router, "GET", "/told")
def told(store: View, project: AnyProject = None, k: Count = tellings.CONVERSATIONS) -> tellings.Told:
    """What hooks told the agents on the server's own machine."""
    return tellings.told(store, project=project, k=k)


@route(router, "GET", "/vault")
@healing
def vault(store: View, project: Project) -> VaultNotes:
    """A project's vault."""
    records = store.records
    return VaultNotes(render(store.features(), records, records.projects().find(project)))


@route(router, "GET", "/stats")
def stats(store: View, project: AnyProject = None) -> counting.Stats:
    """The update rate, also by project and by day, and what the store holds."""
    return counting.stats(store, project)


@route(router, "GET", "/nodes/{id}")
def node(store: View, id: NodeId, around: Annotated[int, Query(ge=0, le=20)] = 0) -> provenance.Provenance:
    """A node, the evidence behind it and, where the archive is here, the turns around it."""
    return provenance.show(store, id, around)


@route(router, "POST", "/notes", WRITES, status=201)
def remember(store: WritersView, note: NewNote) -> Node:
    """Add a note to a project that exists."""
    key = healing(project_key)(store, note.project)
    return notes.remember(store, note.text, project=key, standing=note.standing)


@route(router, "POST", "/feedback", WRITES)
def feedback(store: WritersView, trial: Trial) -> KnownFix:
    """Say whether a case's fix worked."""
    return failures.feedback(store, trial.id, worked=trial.worked)


@route(router, "POST", "/nodes/{id}/correction", WRITES, status=201)
def correct(store: WritersView, id: NodeId, correction: Correction) -> Node:
    """Replace an L0 node by what is right. The old one stays, marked as replaced."""
    return notes.correct(store, id, correction.text, overrule=correction.overrule)


@route(router, "PUT", "/nodes/{id}/pin", WRITES)
def pin(store: WritersView, id: NodeId, choice: Pin) -> Node:
    """Keep an L0 node in the brief whatever else is learnt, or stop doing so."""
    return notes.pin(store, id, choice.pinned)


@route(router, "PUT", "/nodes/{id}/drop", WRITES)
def drop(store: WritersView, id: NodeId, choice: Drop) -> Node:
    """Take a line out of the brief without erasing anything, or put it back."""
    return notes.drop(store, id, choice.dropped)


@route(router, "DELETE", "/nodes/{id}", WRITES)
def forget(store: WholeStore, caller: Who, id: NodeId, dry_run: bool = False) -> Forgotten:
    """Erase a node for good, with all that derives from it. Only its author or an admin may."""
    return Forgotten(not dry_run, forget_node(store, caller, id, dry_run=dry_run))
