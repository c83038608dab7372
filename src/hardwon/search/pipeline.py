"""Search: route the query, run both engines, fuse their scores, and keep what reaches the floor."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from hardwon.models.embedder import Embedder
from hardwon.search.engines import Engines, Matches
from hardwon.search.hits import Candidate, candidates, searched
from hardwon.search.ranking import ranked
from hardwon.search.relevance import FLOORS, OF_BEST, OF_FLOOR, Relevance
from hardwon.search.route import Route, route, within_project
from hardwon.store.indexes import Indexes
from hardwon.store.protocols import Scored
from hardwon.store.records import Records
from hardwon.text.plain import clip
from hardwon.types.answers import Answer, Hit
from hardwon.types.events import SHARED
from hardwon.types.indexed import MEMORY, REFERENCE, Filter
from hardwon.types.nodes import Node

STRATEGIES = ("auto", "hybrid", "lexical", "semantic")
DEPTH = 100
"""How many matches each engine gives."""
JUDGED, RERANKED = 5, 20
"""How many of the best places decide whether anything is known, and how many a reranker reads."""
Reranker = Callable[[str, Sequence[str]], Sequence[float]]
"""A query and passages, to how well each answers it, from 0 to 1."""


class Request(Struct, frozen=True):
    text: str
    only: Filter
    k: int = 10
    strategy: str = "auto"
    floor: float | None = None
    fusion: str = "scores"
    prefer: str | None = None
    """The key of the project whose hits come first."""
    reranker: Reranker | None = None
    explain: bool = False


def search(indexes: Indexes, records: Records, embedder: Embedder | None, request: Request) -> Answer:
    """Hits have their project's key, not its name."""
    run = _Search(indexes, records, embedder, request)
    found = [candidate for only in _own_then_others(records, request) for candidate in run.within(only)]
    shown = found[: request.k]
    nodes = records.located([candidate.entry for candidate in shown])
    hits = list(map(_hit, nodes, shown))
    notices = sorted(set(run.engines.notices))
    unseen = {candidate.entry.node.project for candidate in found} - {hit.project for hit in hits} - {SHARED}
    if unseen and request.prefer and request.floor != 0:
        notices.append(f"More is known in: {', '.join(sorted(map(records.projects().name, unseen)))}.")
    return Answer(run.engines.ran, hits, notices, run.explanation(shown) if request.explain else None, bool(hits))


class _Search:
    def __init__(self, indexes: Indexes, records: Records, embedder: Embedder | None, request: Request) -> None:
        self._indexes, self._records, self._request = indexes, records, request
        self._route = route(request.text, lambda: _newest(records, request.only))
        self._routes: list[Route] = []
        self._matches: list[Matches] = []
        self._closest = 0.0, FLOORS[MEMORY] if request.floor is None else request.floor
        """The best relevance that was met, and the floor that it was held to."""
        self.engines = Engines(indexes, embedder, request.strategy)

    def within(self, only: Filter) -> list[Candidate]:
        levels = only.level or frozenset()
        corpora = [corpus for corpus, wanted in ((MEMORY, levels - {"R"}), (REFERENCE, "R" in levels)) if wanted]
        found = [candidate for corpus in corpora for candidate in self._in_corpus(corpus, only)]
        return sorted(found, key=lambda candidate: -candidate.score)[: self._request.k]

    def explanation(self, shown: Sequence[Candidate]) -> dict[str, Any]:
        return {
            "route": _described([*self._routes, self._route][0]),
            "fusion": self._request.fusion,
            "floor": self._closest[1],
            "best_relevance": self._closest[0],
            "hits": [self._explained(candidate) for candidate in shown],
        }

    def _in_corpus(self, corpus: str, only: Filter) -> list[Candidate]:
        request, chosen = self._request, self._route
        if corpus == MEMORY and len(projects := (only.project or frozenset()) - {SHARED}) == 1:
            chosen = within_project(chosen, self._records.projects().name(*projects))
        self._routes.append(chosen)
        matches = self.engines.match(chosen, corpus, searched(only), max(DEPTH, 4 * request.k))
        self._matches.append(matches)
        places = ranked(self._records, matches, chosen, request.fusion)
        wanted = max(request.k, RERANKED if request.reranker else JUDGED)
        found = list(islice(candidates(self._records, places, only), wanted))
        if not found:
            return []
        relevance, cosines = Relevance(chosen, self._indexes.lexical(corpus)), dict(matches.semantic or ())
        for candidate in found:
            candidate.relevance = _relevance(candidate, relevance, cosines, matches.chance)
        _share_relevance(found)
        best = max(candidate.relevance for candidate in found[:JUDGED])
        floor = FLOORS[corpus] if request.floor is None else request.floor
        self._closest = max(self._closest, (best, floor))
        if best < floor:
            return []
        least = max(OF_FLOOR * floor, OF_BEST * best) if floor else 0.0
        found = [candidate for candidate in found if candidate.relevance >= least]
        if request.reranker:
            return _reranked(found, request.reranker, self._route.meaning)
        # The best hit scores how well the query is known here, which also makes two corpora comparable.
        top = found[0].score or 1.0
        return [replace(candidate, score=max(best, 0.01) * candidate.score / top) for candidate in found]

    def _explained(self, candidate: Candidate) -> dict[str, Any]:
        members = set(candidate.place.members)
        explained: dict[str, Any] = {"id": candidate.entry.node.id}
        for engine in ("lexical", "semantic"):
            rankings: list[Scored] = [getattr(matches, engine) or [] for matches in self._matches]
            ranks = [(rank, hit[1]) for hits in rankings for rank, hit in enumerate(hits, 1) if hit[0] in members]
            explained[engine] = dict(zip(("rank", "score"), min(ranks), strict=True)) if ranks else None
        return explained | {"fused": candidate.place.score, "relevance": candidate.relevance}


def _hit(node: Node, candidate: Candidate) -> Hit:
    quote = {"quote": clip(node.text, 400)}
    shown = replace(node, text=candidate.text, details=node.details | quote)
    return Hit(**asdict(shown), score=round(candidate.score, 4))


def _own_then_others(records: Records, request: Request) -> list[Filter]:
    only = request.only
    if request.prefer is None:
        return [only]
    allowed = frozenset({SHARED, *(p.key for p in records.projects())}) if only.project is None else only.project
    own = allowed & {request.prefer, SHARED}
    return [replace(only, project=projects) for projects in (own, allowed - own) if projects]


def _newest(records: Records, only: Filter) -> str:
    clause, values = records.where(kind=("passage", "evidence", "note"), project=only.project)
    return records.db.execute(f"SELECT max(time) FROM nodes{clause}", values)[0][0] or ""


def _relevance(candidate: Candidate, relevance: Relevance, cosines: dict[str, float], chance: float) -> float:
    place = candidate.place
    # What the vectors did not bring up is at most as close as the last that they did.
    cosine = max((cosines[id_] for id_ in place.members if id_ in cosines), default=min(cosines.values(), default=None))
    cosine = cosine and (cosine - chance) / (1 - chance)
    return relevance.of(f"{candidate.text}\n{place.entry.words}\n{place.entry.context}", cosine)


def _share_relevance(found: Sequence[Candidate]) -> None:
    """What replaced a statement is as relevant as that was, whatever its own words."""
    for number, old in enumerate(found):
        replacement = old.place.entry.node.details.get("superseded_by")
        for above in found[:number] if replacement else ():
            if above.entry.node.id == replacement or above.place.members is old.place.members:
                above.relevance = max(above.relevance, old.relevance)


def _reranked(found: Sequence[Candidate], reranker: Reranker, text: str) -> list[Candidate]:
    """Those beyond `RERANKED` keep their order, at the end."""
    scores = [*reranker(text, [candidate.text for candidate in found[:RERANKED]]), *[0.0] * len(found[RERANKED:])]
    by_id = {candidate.entry.node.id: n for n, candidate in enumerate(found)}
    for n, candidate in reversed(list(enumerate(found))):
        if (later := by_id.get(candidate.entry.node.details.get("superseded_by", ""))) is not None:
            scores[later] = max(scores[later], scores[n])
    return [replace(candidate, score=round(score, 6)) for candidate, score in zip(found, scores, strict=True)]


def _described(chosen: Route) -> dict[str, Any]:
    return {
        "kind": chosen.kind,
        "strategy": chosen.plan.strategy,
        "lexical_weight": chosen.plan.lexical,
        "terms": list(chosen.terms),
        "literals": list(chosen.literals),
        "period": msgspec.to_builtins(chosen.period),
    }
