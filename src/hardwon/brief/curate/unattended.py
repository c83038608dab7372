"""Curating after a conversation, for a person who has agreed to it."""

import time
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hardwon.agents.headless import billing_warning, is_installed
from hardwon.agents.registry import AGENTS
from hardwon.brief.curate.events import CURATION
from hardwon.brief.curate.prompt import PROMPT_TOKENS, REPLY_TOKENS
from hardwon.brief.curate.run import curate, state_file
from hardwon.brief.curate.step import next_step
from hardwon.errors import HardwonError
from hardwon.gate.llm.usage import llm_settings
from hardwon.gate.llm.withheld import is_withheld
from hardwon.home import is_paused, write_atomically
from hardwon.store.store import Store

DAY = 24 * 60 * 60
ENOUGH = 25
"""New candidates. Fewer are not worth a call, and a plain rule among them is told meanwhile."""


class Offer(Struct, frozen=True):
    agent: str
    text: str
    """What would be sent, to whom, and about how much."""


def curate_if_due(store: Store, projects: Iterable[str]) -> None:
    """By the keys of the projects that were just worked on. A failure is reported, and waits a day as a call does."""
    if not llm_settings(store).curate or is_paused(str(store.home)):
        return
    for key in projects:
        if _is_due(store, key):
            state_file(store, key, "").parent.mkdir(exist_ok=True)
            write_atomically(state_file(store, key, "tried"), b"")
            try:
                curate(store, key)
            except HardwonError as error:
                store.reporter.warn(f"{store.records.projects().name(key)} was not curated. {error}")


def offer(store: Store, agents: Sequence[str]) -> Offer | None:
    """For the first of these agents that can do it, unless the person has answered before or has set up a model."""
    agent = next(filter(is_installed, agents), None)
    if not agent or store.config.has("llm"):
        return None
    text = (
        f"{AGENTS[agent].title} can write each project's brief, which makes it much fuller. After a conversation, at "
        "most once a day for each project, hardwon would send it a few hundred redacted sentences of that project's "
        "history, whichever agent they came from. They go to its provider on your own sign-in: up to "
        f"{PROMPT_TOKENS + REPLY_TOKENS:,} tokens the first time, and only what is new after that."
    )
    return Offer(agent, f"{text} {billing_warning(agent)}".strip())


def answer_offer(store: Store, offered: Offer, agreed: bool) -> None:
    """A refusal is saved too, so that the offer is made once."""
    with store.locked():
        if agreed:
            store.config.set(["llm", "agent"], offered.agent)
        store.config.set(["llm", "curate"], agreed)


def _is_due(store: Store, key: str) -> bool:
    tried = state_file(store, key, "tried")
    if tried.exists() and time.time() - tried.stat().st_mtime < DAY:
        return False
    yesterday = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - DAY))
    if any(step.time > yesterday for step in store.records.events(CURATION, project=key)):
        return False
    return len(next_step(store.records, key).candidates) >= ENOUGH and not is_withheld(store, key)
