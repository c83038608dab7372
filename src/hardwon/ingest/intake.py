"""When transcripts were last learnt, and where the agents keep theirs."""

import os
from collections import Counter
from datetime import UTC, datetime

from msgspec import Struct

from hardwon.agents.registry import READ
from hardwon.store.events import TRANSCRIPT
from hardwon.store.store import Store, healing
from hardwon.types.events import stamp

LAST_INGEST = "ingested"
"""An empty file in the home, whose time is that of the last ingest that read anything."""


class AgentIntake(Struct, frozen=True):
    name: str
    transcripts: int
    folders: list[str]
    """Those that exist on this machine."""


class Intake(Struct, frozen=True):
    last_ingest: str
    newest_turn: str
    agents: list[AgentIntake]


@healing
def intake(store: Store) -> Intake:
    learnt = Counter(event.data.agent for event in store.records.events(TRANSCRIPT))
    folders = {agent.name: list(filter(os.path.exists, agent.files.transcripts())) for agent in READ}
    names = sorted({*learnt, *filter(folders.get, folders)})
    marker = store.home / LAST_INGEST
    last = stamp(datetime.fromtimestamp(marker.stat().st_mtime, UTC)) if marker.exists() else ""
    agents = [AgentIntake(name, learnt[name], folders.get(name, [])) for name in names]
    return Intake(last, store.records.newest_turn(), agents)
