"""Search: route the query, run both engines, read the best places, and say how sure the answer is."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from hardwon.models.embedder import Embedder
from hardwon.search.asked import Asked
from hardwon.search.confidence import CONFIDENT, confidence, doubt_signals, is_plain, unknown_names
from hardwon.search.engines import Engines, Matches
from hardwon.search.history import history, is_archive_searched
from hardwon.search.hits import Candidate, candidates, searched
from hardwon.search.kept import Kept
from hardwon.search.ranking import Place, ranked
from hardwon.search.relevance import FLOORS, OF_BEST, OF_FLOOR, Relevance
from hardwon.search.route import Route, route, within_project
from hardwon.search.sentence_scores import Reading
from hardwon.search.weights import Weights
from hardwon.store.indexes import Indexes
from hardwon.store.projects import Projects
from hardwon.store.records import Records
from hardwon.types.answers import Answer, Hit
from hardwon.types.events import SHARED
from hardwon.types.indexed import MEMORY, REFERENCE, Filter
from hardwon.types.nodes import Node

STRATEGIES = ("auto", "hybrid", "lexical", "semantic")
DEPTH, LOOKED_UP = 100, 70
"""How many matches each engine gives, and how many of both are looked up. A large k raises them."""
JUDGED, RERANKED = 5, 20
"""How many of the best places decide whether anything is known, and how many a reranker reads."""
LIKELY = 0.08
"""A hit with this share of the first one's chance is kept, however few of the query's words it has."""
Reranker = Callable[[str, Sequence[str]], Sequence[float]]
"""A query and passages, to how well each answers it, from 0 to 1."""


class Request(Struct, frozen=True):
    text: str
    only: Filter
    k: int
    strategy: str
    fusion: str
    weights: Weights
    floor: float | None = None
    prefer: str | None = None
    """The key of the project whose hits come first."""
    reranker: Reranker | None = None
    explain: bool = False
    tells_causes: bool = True
    """The cause of an outage names folders and servers, which are none of a guest's business."""


class Pass(Struct):
    """One corpus, searched under one filter."""

    matches: Matches
    reading: Reading
    floor: float
    found: list[Candidate] = []
    relevance: float = 0.0
    signals: dict[str, float] = {}
    confidence: float = 0.0


class Search:
    def __init__(
        self, indexes: Indexes, records: Records, projects: Projects, embedder: Embedder | None, request: Request
    ) -> None:
        self._indexes, self._records, self._projects, self._request = indexes, records, projects, request
        self._route = route(request.text, lambda: _newest(records, request.only))
        self._engines = Engines(indexes, embedder, request.strategy, request.tells_causes)
        levels = request.only.level or frozenset()
        self._corpora = [corpus for corpus, wanted in ((MEMORY, levels - {"R"}), (REFERENCE, "R" in levels)) if wanted]
        self.passes: list[Pass] = []

    def answer(self) -> Answer:
        """Hits have their project's key, not its name."""
        request, chosen = self._request, self._route
        told = None
        if chosen.is_bare and is_archive_searched(request.only):
            told = self._history()
            if told.hits or not chosen.file:
                return told
        found = [candidate for only in self._own_then_others() for candidate in self._within(only)]
        shown = found[: request.k]
        texts = (text.entry.node.text for each in self.passes for text in each.reading.texts)
        asked = self.passes[0].reading.asked.route if self.passes else chosen
        indexes = list(map(self._indexes.lexical, self._corpora))
        unknown = unknown_names(asked, [*(each.text for each in found), *texts], indexes, searched(request.only))
        if chosen.file in unknown and is_archive_searched(request.only) and (edits := told or self._history()).hits:
            if chosen.kind == "path":  # nobody spoke of it, but it was edited
                return edits
            unknown.remove(chosen.file)
        hits = list(map(_hit, self._records.located([candidate.entry for candidate in shown]), shown))
        notices = sorted(set(self._engines.notices))
        unseen = {candidate.entry.node.project for candidate in found} - {hit.project for hit in hits} - {SHARED}
        if unseen and request.prefer and request.floor != 0:
            notices.append(f"More is known in: {', '.join(sorted(map(self._projects.name, unseen)))}.")
        places = {id(candidate.place) for candidate in shown}
        sure = max(
            (each.confidence for each in self.passes if each.found and id(each.found[0].place) in places), default=0
        )
        explanation = self._explanation(shown, sure) if request.explain else None
        return Answer(self._engines.ran, hits, notices, explanation, sure >= CONFIDENT and not unknown, unknown)

    def _history(self) -> Answer:
        """Of the preferred project alone, if it has any."""
        request, told = self._request, Answer("timeline", [])
        for only in self._own_then_others():
            if (told := history(self._records, self._route, only, request.k)).hits:
                break
        return replace(told, explanation={"route": _described(self._route)} if request.explain else None)

    def _own_then_others(self) -> list[Filter]:
        only, prefer = self._request.only, self._request.prefer
        if prefer is None:
            return [only]
        allowed = frozenset({SHARED, *(p.key for p in self._projects)}) if only.project is None else only.project
        own = allowed & {prefer, SHARED}
        return [replace(only, project=projects) for projects in (own, allowed - own) if projects]

    def _within(self, only: Filter) -> list[Candidate]:
        found = [candidate for corpus in self._corpora for candidate in self._in_corpus(corpus, only)]
        return sorted(found, key=lambda candidate: -candidate.score)[: self._request.k]

    def _in_corpus(self, corpus: str, only: Filter) -> list[Candidate]:
        request, chosen, records = self._request, self._route, self._records
        if corpus == MEMORY and len(projects := (only.project or frozenset()) - {SHARED}) == 1:
            chosen = within_project(chosen, self._projects.name(*projects))
        matches = self._engines.match(chosen, corpus, searched(only), max(DEPTH, 4 * request.k))
        asked = Asked(chosen, self._indexes.lexical(corpus))
        reading = Reading(asked, Kept(records), searched(only), request.weights.ranking)
        self.passes.append(run := Pass(matches, reading, FLOORS[corpus] if request.floor is None else request.floor))
        places = ranked(records, matches, chosen, request.fusion, max(LOOKED_UP, 6 * request.k))
        # The weights were fitted on questions about conversations, and on standardised scores.
        if corpus == MEMORY and chosen.kind != "error" and request.fusion == "scores":
            places = reading.reordered(places)
        wanted = max(request.k, RERANKED if request.reranker else JUDGED)
        found = list(islice(candidates(records, places, only, reading), wanted))
        _judge(found, Relevance(asked), matches)
        run.relevance = best = max((candidate.relevance for candidate in found[:JUDGED]), default=0.0)
        if not found or best < run.floor:
            return []
        if run.floor:
            least, likely = max(OF_FLOOR * run.floor, OF_BEST * best), LIKELY * found[0].score
            found = [each for each in found if each.relevance >= least or (reading.texts and each.score >= likely)]
        run.confidence = float(best >= min(FLOORS[corpus], run.floor or 1.0))
        if reading.texts and not is_plain(reading, found[:JUDGED]):
            run.signals = doubt_signals(reading, found[:JUDGED], matches)
            run.confidence *= confidence(run.signals, matches, request.weights)
        # The best hit scores how well the query is known here, which also makes two corpora comparable.
        top = found[0].score or 1.0
        found = [replace(candidate, score=max(best, 0.01) * candidate.score / top) for candidate in found]
        run.found = _reranked(found, request.reranker, self._route.meaning) if request.reranker else found
        return run.found

    def _explanation(self, shown: Sequence[Candidate], confidence: float) -> dict[str, Any]:
        closest = max(self.passes, key=lambda each: each.relevance, default=None)
        return {
            "route": _described(self.passes[0].reading.asked.route if self.passes else self._route),
            "fusion": self._request.fusion,
            "floor": closest.floor if closest else FLOORS[MEMORY],
            "best_relevance": closest.relevance if closest else 0.0,
            "confidence": confidence,
            "hits": [self._explained(candidate) for candidate in shown],
        }

    def _explained(self, candidate: Candidate) -> dict[str, Any]:
        members = set(candidate.place.members)
        explained: dict[str, Any] = {"id": candidate.entry.node.id}
        for engine in ("lexical", "semantic"):
            rankings = [getattr(each.matches, engine) or [] for each in self.passes]
            ranks = [(rank, hit[1]) for hits in rankings for rank, hit in enumerate(hits, 1) if hit[0] in members]
            explained[engine] = dict(zip(("rank", "score"), min(ranks), strict=True)) if ranks else None
        return explained | {"fused": candidate.place.fused, "relevance": candidate.relevance}


def _hit(node: Node, candidate: Candidate) -> Hit:
    details = (
        node.details | {"quote": candidate.quote} | ({"evidence": candidate.evidence} if candidate.evidence else {})
    )
    return Hit(**asdict(replace(node, text=candidate.text, details=details)), score=round(candidate.score, 4))


def _newest(records: Records, only: Filter) -> str:
    clause, values = records.where(kind=("passage", "evidence", "note"), project=only.project)
    return records.db.execute(f"SELECT max(time) FROM nodes{clause}", values)[0][0] or ""


def _judge(found: Sequence[Candidate], relevance: Relevance, matches: Matches) -> None:
    cosines = dict(matches.semantic or ())
    # What the vectors did not bring up is at most as close as the last that they did.
    farthest = min(cosines.values(), default=None)
    for number, candidate in enumerate(found):
        place: Place = candidate.place
        cosine = max((cosines[id_] for id_ in place.members if id_ in cosines), default=farthest)
        text = "\n".join(
            (candidate.text, "" if place.entry is place.passage else place.entry.words, place.entry.context)
        )
        candidate.relevance = relevance.of(text, cosine and matches.closeness(cosine), place.entry.node.time)
        # What replaced a statement is as relevant as that was, whatever its own words.
        replacement = candidate.entry.node.details.get("superseded_by")
        for above in found[:number] if replacement else ():
            if above.entry.node.id == replacement or above.place.members is place.members:
                above.relevance = max(above.relevance, candidate.relevance)


def _reranked(found: Sequence[Candidate], reranker: Reranker, text: str) -> list[Candidate]:
    """Those beyond `RERANKED` keep their order, at the end."""
    scores = [*reranker(text, [candidate.text for candidate in found[:RERANKED]]), *[0.0] * len(found[RERANKED:])]
    by_id = {candidate.entry.node.id: n for n, candidate in enumerate(found)}
    for n, candidate in reversed(list(enumerate(found))):
        if (later := by_id.get(candidate.entry.node.details.get("superseded_by", ""))) is not None:
            scores[later] = max(scores[later], scores[n])
    rescored = [replace(candidate, score=round(score, 6)) for candidate, score in zip(found, scores, strict=True)]
    return sorted(rescored, key=lambda candidate: -candidate.score)


def _described(chosen: Route) -> dict[str, Any]:
    return {
        "kind": chosen.kind,
        "strategy": chosen.plan.strategy,
        "lexical_weight": chosen.plan.lexical,
        "terms": list(chosen.terms),
        "literals": list(chosen.literals),
        "period": msgspec.to_builtins(chosen.period),
    }
