"""Search over both indexes."""

from msgspec import Struct
from msgspec.structs import asdict

from hardwon.errors import Unavailable
from hardwon.models.embedder import Embedder
from hardwon.projections.indexes import Indexes
from hardwon.projections.records import Records
from hardwon.projections.tokens import content_tokens
from hardwon.types.answers import Answer, Hit
from hardwon.types.entries import MEMORY, REFERENCE, Filter


class Request(Struct, frozen=True):
    text: str
    only: Filter
    k: int = 10
    strategy: str = "auto"
    floor: float | None = None


def search(indexes: Indexes, records: Records, embedder: Embedder | None, request: Request) -> Answer:
    levels = request.only.level or frozenset()
    corpora = [corpus for corpus, wanted in ((MEMORY, levels - {"R"}), (REFERENCE, "R" in levels)) if wanted]
    scores: dict[str, float] = {}
    ran, notices = set(), []
    for corpus in corpora:
        rankings = []
        if request.strategy != "lexical" and embedder and indexes.vectors(corpus).model:
            try:
                found = indexes.vectors(corpus).search(embedder.embed([request.text])[0], request.only, 100)
                rankings.append([hit for hit in found if request.floor == 0 or hit[1] > 0.3])
                ran.add("semantic")
            except Unavailable as error:
                notices.append(str(error))
        if request.strategy != "semantic" or not rankings:
            terms = dict.fromkeys(content_tokens(request.text)[:100], 1.0)
            rankings.append(indexes.lexical(corpus).search(terms, request.only, 100))
            ran.add("lexical")
        for ranking in rankings:
            for rank, (id_, _) in enumerate(ranking, 1):
                scores[id_] = scores.get(id_, 0) + 1 / (60 + rank)
    best = sorted(scores, key=lambda id_: (-scores[id_], id_))[: request.k]
    entries = records.entries(best)
    nodes = records.located([entries[id_] for id_ in best if id_ in entries])
    hits = [Hit(**asdict(node), score=round(scores[node.id], 5)) for node in nodes]
    return Answer("hybrid" if len(ran) > 1 else next(iter(ran), "lexical"), hits, notices)
