"""What hints were worth, the update rate, and what a store holds."""

from collections import Counter

import msgspec
from msgspec import Struct

from hardwon.failures.payoff import Payoff, payoff
from hardwon.gate.llm.events import USAGE
from hardwon.home import is_paused
from hardwon.store.events import TRANSCRIPT
from hardwon.store.store import Store, healing
from hardwon.types.events import SHARED
from hardwon.types.nodes import LEVELS


class Rate(Struct, frozen=True):
    name: str
    """A project, or a day."""
    update_rate: float
    chunks: int
    accepted: int


class Stats(Struct, frozen=True):
    update_rate: float
    chunks: int
    accepted: int
    transcripts: int
    nodes: dict[str, int]
    """By kind."""
    projects: list[Rate]
    days: list[Rate]
    pending: dict[str, int]
    """By index: the nodes that it has yet to take in."""
    llm: dict[str, int]
    paused: bool
    fixes: Payoff


class _Decided(Struct):
    chunk: str
    evidence: list[str] = []


@healing
def stats(store: Store, project: str | None = None) -> Stats:
    records = store.records
    projects, db = records.projects(), records.db
    key = projects.find(project) if project else None
    clause, values = records.where(type="decision", project=key)
    decode = msgspec.json.Decoder(_Decided).decode
    # A chunk counts once, however many gates have judged it, and as accepted while some of its evidence stands.
    standing = set(records.node_ids(kind="evidence", project=key))
    chunks: dict[str, tuple[str, str, bool]] = {}
    for owner, time, data in db.execute(f"SELECT project, time, data FROM events{clause}", values):
        try:
            decided = decode(data)
        except msgspec.DecodeError:
            continue
        accepted = not standing.isdisjoint(decided.evidence) or chunks.get(decided.chunk, (0, 0, False))[2]
        chunks[decided.chunk] = projects.name(owner), time[:10], accepted
    clause, values = records.where(project=(key, SHARED) if key else None, level=LEVELS)
    kinds = db.execute(f"SELECT kind, count(*) FROM nodes{clause} GROUP BY level, kind ORDER BY level, kind", values)
    due = f"SELECT target, count(*) FROM due WHERE id IN (SELECT id FROM nodes{clause}) GROUP BY target"
    pending = {"lexical": 0, "vectors": 0} | dict(db.execute(due, values))
    (total,) = _rates([("", accepted) for *_, accepted in chunks.values()]) or [Rate("", 0.0, 0, 0)]
    return Stats(
        update_rate=total.update_rate,
        chunks=total.chunks,
        accepted=total.accepted,
        transcripts=records.count_events(TRANSCRIPT, key),
        nodes=dict(kinds),
        projects=_rates([(name, accepted) for name, _, accepted in chunks.values()]),
        days=_rates([(day, accepted) for _, day, accepted in chunks.values() if day]),
        pending=pending if store.embedder else pending | {"vectors": 0},
        llm=_model_use(store),
        paused=is_paused(str(store.home)),
        fixes=payoff(store, project),
    )


def _model_use(store: Store) -> dict[str, int]:
    if not (store.config.has("llm") or store.records.count_events(USAGE)):
        return {}
    from hardwon.gate.llm.usage import model_usage
    from hardwon.gate.regate.run import pending_chunks

    return msgspec.to_builtins(model_usage(store)) | {"pending_chunks": pending_chunks(store)}


def _rates(outcomes: list[tuple[str, bool]]) -> list[Rate]:
    chunks, accepted = Counter(name for name, _ in outcomes), Counter(name for name, kept in outcomes if kept)
    return [
        Rate(name, round(accepted[name] / count, 4), count, accepted[name]) for name, count in sorted(chunks.items())
    ]
