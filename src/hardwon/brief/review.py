"""What awaits the person's verdict: the brief's lines, and the best candidates that it left out."""

from itertools import islice

from msgspec import Struct

from hardwon.brief.show import ranking
from hardwon.brief.wording import point_of
from hardwon.store.filing import project_key
from hardwon.store.store import Store, healing
from hardwon.types.points import Point

CANDIDATES = 20


class Review(Struct, frozen=True):
    project: str
    lines: list[Point]
    """Those of the brief that the person neither wrote nor pinned."""
    candidates: list[Point]
    dropped: list[Point]


@healing
def review(store: Store, project: str | None = None, candidates: int = CANDIDATES) -> Review:
    key, records = project_key(store, project), store.records
    ranked = ranking(records, key)
    settled = {statement.id for statement in ranked.shortlist if statement.curated}
    settled |= {node.id for node in records.nodes_with([p.id for p in ranked.points]) if node.details.get("pinned")}
    known = settled.union(*(point.cites for point in ranked.points))
    others = (point_of([each]) for each in ranked.shortlist if each.id not in known and each.role != "relayed")
    lines = [point for point in ranked.points if point.id not in settled]
    return Review(records.projects().name(key), lines, list(islice(others, candidates)), list(ranked.dropped))
