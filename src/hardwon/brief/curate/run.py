"""Curating a project: in one go with the configured model, or in two halves with any."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct
from msgspec.structs import replace

from hardwon.brief.curate.events import CURATION, POINT, CurationData
from hardwon.brief.curate.points import point_of
from hardwon.brief.curate.prompt import REPLY_TOKENS, Prompt, curate_prompt
from hardwon.brief.curate.step import CurationStep, next_step, statements_with
from hardwon.brief.curate.update import Refusal, Update, Useless, judge
from hardwon.brief.statements import Statement
from hardwon.errors import Unavailable
from hardwon.gate.llm.usage import metered, required_llm
from hardwon.gate.llm.withheld import refuse_if_withheld
from hardwon.home import write_atomically
from hardwon.models.chat import prompt_tokens
from hardwon.redact import redact
from hardwon.store.embed import embed_if_possible
from hardwon.store.filing import project_key
from hardwon.store.store import Store
from hardwon.text.plain import mark, printable
from hardwon.types.events import new_id, now
from hardwon.types.points import Point

UNNAMED_MODEL = "a model"
UNCHANGED = "The brief stays as it was."


class Curated(Struct, frozen=True):
    """What a step changed."""

    project: str
    read: int = 0
    """Sentences. With none, nothing was new and no call was made."""
    added: list[Point] = []
    removed: list[Point] = []
    """From the memory, or only from the brief."""
    narrow: list[Point] = []
    """Points that are now told only when they apply."""
    refused: list[Refusal] = []
    tokens: int = 0


def curate(
    store: Store, project: str | None = None, *, agent: str = "", approve: Callable[[str], None] = lambda _: None
) -> Curated:
    """One call, or none if nothing is new. `approve` is shown the estimate first, and may raise."""
    key, llm = _project(store, project), required_llm(store, agent=agent)
    name = store.records.projects().name(key)
    try:
        with FileLock(state_file(store, key, "lock"), timeout=0):
            store.refresh()
            if not (step := next_step(store.records, key)).candidates:
                return Curated(name)
            prompt = curate_prompt(step)
            with metered(store, llm) as meter:
                approve(
                    f"For {llm.recipient}: {len(prompt.shown):,} redacted sentences of {name}, in one call of about "
                    f"{prompt_tokens(prompt.messages):,} tokens. Today's budget has {meter.budget:,} left."
                )
                completion = meter.loop.call(prompt.messages, REPLY_TOKENS)
                with meter.loop.judging(Useless):
                    curated = _commit(store, key, completion.text, llm.name, prompt)
    except Timeout:
        raise Unavailable(f"Another process is curating {name}. Wait for that to end.") from None
    except (Unavailable, Useless) as error:
        error.args = (f"{error}. {UNCHANGED}",)
        raise
    return replace(curated, tokens=completion.tokens)


def prompt_text(store: Store, project: str | None = None) -> str:
    """The whole prompt, for any model; empty if nothing is new. It is marked, so that pasting it teaches nothing."""
    key = _project(store, project)
    if not (step := next_step(store.records, key)).candidates:
        return ""
    prompt = curate_prompt(step)
    with suppress(OSError):  # A sandbox may let an agent read the store and no more.
        write_atomically(state_file(store, key, "printed"), msgspec.json.encode(replace(prompt, messages=[])))
    return mark(redact("\n\n".join(message["content"] for message in prompt.messages)))


def apply_reply(store: Store, reply: str, project: str | None = None, *, model: str = "") -> Curated:
    """Check a reply to `prompt_text`, and log what holds. What was learnt since that prompt stays new."""
    key = project_key(store, project)
    printed = state_file(store, key, "printed")
    try:
        prompt = msgspec.json.decode(printed.read_bytes(), type=Prompt)
    except (OSError, msgspec.DecodeError):
        prompt = curate_prompt(next_step(store.records, key))
    try:
        return _commit(store, key, redact(printable(reply)), model or UNNAMED_MODEL, prompt)
    except Useless as error:
        raise Useless(f"{error}. {UNCHANGED}") from None


def state_file(store: Store, project: str, kind: str) -> Path:
    """These hold no text, and may be deleted."""
    return store.home / "curate" / f"{project}.{kind}"


def _project(store: Store, name: str | None) -> str:
    refuse_if_withheld(store, key := project_key(store, name))
    with suppress(OSError):
        state_file(store, key, "").parent.mkdir(exist_ok=True)
    return key


def _commit(store: Store, key: str, reply: str, model: str, prompt: Prompt) -> Curated:
    """Judged against the store as it is now: the person may have dropped or forgotten something meanwhile."""
    with store.writing():
        step = next_step(store.records, key)
        citable = _live(store, key, [*prompt.shown, *(id_ for point in step.points.values() for id_ in point.cites)])
        update = judge(reply, step, citable, model)
        times = {id_: _latest(citable[each] for each in data.cites) for id_, data in update.added.items()}
        cites = {id_: data.cites for id_, data in update.added.items()}
        data = CurationData(
            model, prompt.shown, prompt.passed_over, cites, update.removed, tuple(update.brief), len(update.refused)
        )
        points = [POINT.draft(id_, point, sources=point.cites, time=times[id_]) for id_, point in update.added.items()]
        store.append(key, [*points, CURATION.draft(new_id(), data, time=now())])
    if update.added:
        embed_if_possible(store)
    new = [point_of(id_, point, times[id_]) for id_, point in update.added.items()]
    return _changes(Curated(store.records.projects().name(key), len(prompt.shown)), step, update, new)


def _live(store: Store, key: str, ids: Iterable[str]) -> dict[str, Statement]:
    nodes = (entry.node for entry in store.records.entries(ids).values() if entry.node.project == key)
    return statements_with(store.records, [n.id for n in nodes if not n.details.keys() & {"dropped", "superseded_by"}])


def _latest(cited: Iterable[Statement]) -> str:
    """A sentence without a time has only a place in its file's order."""
    return max((each.time for each in cited if not each.time.startswith("0000")), default="")


def _changes(curated: Curated, step: CurationStep, update: Update, new: Sequence[Point]) -> Curated:
    points, before = step.points | {point.id: point for point in new}, [point.id for point in step.brief]
    left = [id_ for id_ in before if id_ not in update.brief]
    narrow = [id_ for id_ in (*left, *update.added) if id_ not in update.brief and id_ not in update.removed]
    return replace(
        curated,
        added=[points[id_] for id_ in update.brief if id_ not in before],
        removed=[points[id_] for id_ in dict.fromkeys([*left, *update.removed])],
        narrow=[points[id_] for id_ in narrow],
        refused=update.refused,
    )
