"""What fixed this before? The same failure by its signature, and similar ones by meaning and by words."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from hardwon.errors import Unavailable
from hardwon.failures.fold import failures
from hardwon.failures.types import Case, KnownFix
from hardwon.models.embedder import Embedder, embed_queries
from hardwon.store.indexes import Indexes
from hardwon.store.records import Records
from hardwon.text.tokens import content_tokens
from hardwon.types.answers import Hit
from hardwon.types.indexed import MEMORY, Filter, Indexed

SAID = ("evidence", "note")
CANDIDATES = 20
MOST_TERMS = 60
WORDS_WEIGHT = 0.3
"""What holding every word of the question adds to a case's cosine."""
DOUBT_PENALTY = 0.05
SHARED_WORDS = 2
BEHIND_BEST = 0.2
"""A case that scores this far below the best one is not worth its tokens."""
BEHIND_EVIDENCE = 0.1


class Floor(Struct, frozen=True):
    """A case is similar if it reaches either."""

    score: float
    words: float
    """The share of the question's words that it holds, weighed by their rarity."""


DESCRIBED = Floor(score=0.41, words=0.5)
PASTED = Floor(score=0.72, words=0.7)
"""Higher, because any two errors of one tool read alike."""


class Question(Struct, frozen=True):
    words: str
    meaning: str
    floor: Floor
    command: str = ""
    projects: frozenset[str] | None = None
    prefer: str | None = None


def same_failure(records: Records, signature: str, project: str | None, prefer: str | None) -> list[KnownFix]:
    """Every fix recorded under a signature, doubtful ones too. Each project's best comes before its others."""
    known = [failure for failure in failures(records, project=project, signature=signature) if failure.cases]
    known.sort(key=lambda failure: (failure.project == prefer, failure.cases[0].time, failure.project), reverse=True)
    return [fix for failure in known for fix in failure.cases]


def closest_first(records: Records, fixes: Sequence[KnownFix], output: str) -> list[KnownFix]:
    """Among fixes with the same track record, that whose failure read most like this one: the same file, say."""
    words = set(output.split())

    def distance(fix: KnownFix) -> float:
        event = records.event(fix.id, Case)
        known = set(event.data.symptom.excerpt.split()) if event else set()
        return len(words ^ known) / (len(words | known) or 1)

    ties = [
        list(tie) for _, tie in groupby(fixes, key=lambda fix: (fix.project, not fix.check, fix.worked, fix.failed))
    ]
    return [fix for tie in ties for fix in (sorted(tie, key=distance) if len(tie) > 1 else tie)]


class Similar(Struct, frozen=True):
    fixes: list[KnownFix]
    """The best fix of each failure that is like the question, the likest first."""
    evidence_leads: bool


def similar_failures(
    indexes: Indexes, records: Records, embedder: Embedder | None, question: Question, evidence: Sequence[Hit]
) -> Similar:
    """The evidence that a search found is scored as the cases are, so that the best of both can lead.

    Without vectors, words decide.
    """
    from hardwon.failures.symptoms import tool_words

    only = Filter(project=question.projects, kind=frozenset({"case"}))
    lexical = indexes.lexical(MEMORY)
    terms = list(dict.fromkeys(content_tokens(question.meaning)))[:MOST_TERMS]
    try:
        total, counts = lexical.frequencies(terms)
        worded = [id_ for id_, _ in lexical.search(dict.fromkeys(terms, 1.0), only, CANDIDATES)] if terms else []
    except Unavailable:
        # The search for evidence meets the same trouble, and reports it.
        total, counts, worded = 0, [0] * len(terms), []
    rarity = {term: math.log(1 + (total + 1) / (count + 1)) for term, count in zip(terms, counts, strict=True)}
    asked = set(content_tokens(question.words))
    own = {term: weight for term, weight in rarity.items() if term in asked}
    cosines, nearest_said = _cosines(indexes, embedder, question, only)
    entries = records.entries({*cosines, *worded})
    scores = {}
    for fix in fixes_of(records, entries.values()):
        # That both are about `npm run lint` does not make two troubles alike.
        tool = set(content_tokens(tool_words(fix.error, fix.command)))
        held = set(content_tokens(f"{entries[fix.id].words}\n{entries[fix.id].context}"))
        held -= tool if question.floor is DESCRIBED else set()
        score = cosines.get(fix.id, min(cosines.values(), default=0.0)) + WORDS_WEIGHT * _share(held, rarity)
        if score >= question.floor.score or _share(held, own) >= question.floor.words:
            scores[fix] = score - DOUBT_PENALTY * (bool(fix.doubt) + (not fix.reusable))
    said = max(
        (nearest_said + WORDS_WEIGHT * _share(set(content_tokens(hit.text)), own) for hit in evidence), default=0.0
    )
    best = max(scores.values(), default=0.0)
    close = [fix for fix, score in scores.items() if score >= max(best - BEHIND_BEST, said - BEHIND_EVIDENCE)]
    return Similar(sorted(close, key=lambda fix: (fix.project != question.prefer, -scores[fix], fix.id)), said > best)


def fixes_of(records: Records, entries: Iterable[Indexed]) -> list[KnownFix]:
    """The fixes that these case nodes stand for, without those of which another node is a better fix."""
    ids = {entry.node.id: (entry.node.project, entry.node.details["signature"]) for entry in entries}
    found = (failures(records, project=project, signature=signature) for project, signature in set(ids.values()))
    bests = (next((fix for fix in failure.cases if fix.id in ids), None) for known in found for failure in known)
    return [fix for fix in bests if fix]


def own_pages(hits: Iterable[Hit], command: str, error: str) -> list[Hit]:
    """The reference hits titled with the command that failed, provided that its pages speak of the error."""
    typed = set(re.findall(r"[a-z0-9]+", command[:2000].lower()))
    complaint = set(content_tokens(error)) - set(content_tokens(f"error {command[:2000]}"))
    titled = [hit for hit in hits if _title(hit) and _title(hit) <= typed]
    if not any(len(complaint & set(content_tokens(hit.text))) >= SHARED_WORDS for hit in titled):
        return []
    longest = max(len(_title(hit)) for hit in titled)
    return [hit for hit in titled if len(_title(hit)) == longest]


def located(records: Records, fixes: Sequence[KnownFix]) -> tuple[KnownFix, ...]:
    """With their projects' names and their transcripts' paths."""
    if not fixes:
        return ()
    projects = records.projects()
    sources = {
        node.id: node.source for node in records.located(list(records.entries(fix.id for fix in fixes).values()))
    }
    return tuple(replace(fix, project=projects.name(fix.project), source=sources.get(fix.id)) for fix in fixes)


def _cosines(
    indexes: Indexes, embedder: Embedder | None, question: Question, only: Filter
) -> tuple[dict[str, float], float]:
    """Those of the nearest cases, and that of the nearest evidence or note."""
    if embedder is None or (vectors := indexes.vectors(MEMORY)).model != embedder.name:
        return {}, 0.0
    try:
        meaning, words = embed_queries(embedder, [question.meaning, question.words])
        said = vectors.search(words, replace(only, kind=frozenset(SAID)), 1)
        return dict(vectors.search(meaning, only, CANDIDATES)), max((cosine for _, cosine in said), default=0.0)
    except Unavailable:
        # The search for evidence meets the same trouble, and reports it.
        return {}, 0.0


def _share(held: set[str], rarity: dict[str, float]) -> float:
    return sum(weight for term, weight in rarity.items() if term in held) / (sum(rarity.values()) or 1)


def _title(hit: Hit) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", "".join(hit.details.get("headings", ())[:1]).lower()))
