"""The lexical index in OpenSearch. It is sent our own stems, so it ranks as the embedded one does."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from hardwon.errors import IndexDamaged, Unavailable
from hardwon.store.lexical import CONTEXT_WEIGHT
from hardwon.store.opensearch.cluster import Action, Cluster
from hardwon.store.protocols import Database, Scored
from hardwon.text.tokens import stems, tokens
from hardwon.types.indexed import Facets, Filter, Indexed, time_number

BULK, PAGE = 1000, 10_000
MOST_TERMS, MOST_PHRASES = 450, 100
"""A query may have 1,024 clauses, and a term takes one for each of two fields."""
FEW_REMOVED, STALE_SHARE = 200, 0.1
"""Removed entries still count in BM25. Beyond both of these, the index is refilled."""
SAME_COPY = "preference=hardwon"
"""Copies of a shard differ in how many removed entries they still count, so all replicas ask the same one."""
DEFINITION = {
    # One shard, because BM25 statistics are per shard.
    "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-1"},
    "mappings": {
        "dynamic": "strict",
        "_source": {"enabled": False},
        "properties": {
            "words": {"type": "text", "analyzer": "whitespace"},
            "context": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
            "time": {"type": "long"},
            **{name: {"type": "keyword", "ignore_above": 8000} for name in ("id", *Facets._fields)},
        },
    },
}


class Registration:
    """What PostgreSQL knows of an index. One that was never made is empty, and one that was and is gone is lost."""

    def __init__(self, control: Database, generation: str, corpus: str) -> None:
        self._control, self._key = control, (generation, corpus)
        self._is_made = False

    def is_made(self) -> bool:
        self._is_made = self._is_made or self._state() is True
        return self._is_made

    def is_searchable(self) -> bool:
        """After a rebuild during an outage an index is begun but not made, and to find nothing would be a lie."""
        if not self._is_made:
            if (state := self._state()) is False:
                raise Unavailable("OpenSearch has yet to take in the index. Check that it is running.")
            self._is_made = bool(state)
        return self._is_made

    def note(self, *, is_made: bool) -> None:
        self._control.execute(
            "INSERT INTO search_indexes VALUES (?, ?, ?) ON CONFLICT (generation, corpus)"
            " DO UPDATE SET is_made = search_indexes.is_made OR excluded.is_made",
            [*self._key, is_made],
        )

    def _state(self) -> bool | None:
        generation, corpus = self._key
        both = "generations LEFT JOIN search_indexes ON generation = name AND corpus = ?"
        if not (rows := self._control.execute(f"SELECT is_made FROM {both} WHERE name = ?", [corpus, generation])):
            raise IndexDamaged("The lexical index was replaced meanwhile")
        return rows[0][0]


class OpenSearchIndex:
    """An alias, which a refill moves to a new index in one step. A document's `_id` is its node's id."""

    def __init__(self, cluster: Cluster, alias: str, registration: Registration) -> None:
        self._cluster, self._alias, self._registration = cluster, alias, registration

    def update(self, entries: Sequence[Indexed], removed: Sequence[str]) -> None:
        if not self._registration.is_made():
            self.refill(entries)
        else:
            self._send(self._alias, chain((({"delete": {"_id": id_}},) for id_ in removed), map(_action, entries)))

    def is_stale(self) -> bool:
        if not self._registration.is_made():
            return False
        documents = self._cluster.read(f"/{self._alias}/_stats/docs")["_all"]["primaries"].get("docs", {})
        return documents.get("deleted", 0) > max(FEW_REMOVED, documents.get("count", 0) * STALE_SHARE)

    def refill(self, entries: Iterable[Indexed]) -> None:
        index = f"{self._alias}-{os.urandom(4).hex()}"
        filling = f"{index}-filling"
        self._registration.note(is_made=False)  # first, so that whatever a kill leaves is pruned
        self._cluster.write("PUT", f"/{index}", DEFINITION | {"aliases": {filling: {}}})
        self._send(filling, map(_action, entries))
        moves = [
            {"remove": {"index": f"{self._alias}-*", "aliases": [self._alias, filling]}},
            {"add": {"index": index, "alias": self._alias}},
        ]
        self._cluster.write("POST", "/_aliases", {"actions": moves})
        self._registration.note(is_made=True)
        self._cluster.delete_indexes(f"{self._alias}-", keep=index)

    def search(self, terms: Mapping[str, float], only: Filter, limit: int, phrases: Sequence[str] = ()) -> Scored:
        if not (terms and self._registration.is_searchable()):
            return []
        weights = dict(zip(stems(terms), terms.values(), strict=True))
        matches = [
            {"term": {field: {"value": stem, "boost": weights[stem] * share}}}
            for stem in self._most_telling(list(weights))
            for field, share in (("words", 1.0), ("context", CONTEXT_WEIGHT))
        ]
        query = {"bool": {"should": matches, "minimum_should_match": 1, "filter": list(_tests(only, phrases))}}
        scale = 2.2 if self._cluster.version >= 3 else 1.0  # version 3 leaves BM25's factor of k1 + 1 out
        hits = self._sorted(query, ["_score", "id"], limit) if matches else ()
        return sorted(((id_, round(score * scale, 4)) for score, id_ in hits), key=lambda hit: (-hit[1], hit[0]))

    def frequencies(self, terms: Sequence[str]) -> tuple[int, list[int]]:
        if not self._registration.is_searchable():
            return 0, [0] * len(terms)
        total, counts = self._statistics(wanted := stems(terms))
        return total, [counts.get(stem, 0) for stem in wanted]

    def check(self) -> None:
        """OpenSearch tests its own checksums, and stops serving a shard that fails."""
        if self._registration.is_made():
            self._cluster.read(f"/{self._alias}/_search?size=0&allow_partial_search_results=false", {})

    def ids(self) -> Iterator[str]:
        hits = self._sorted({"match_all": {}}, ["id"], 2**31) if self._registration.is_made() else ()
        return (id_ for (id_,) in hits)

    def _send(self, alias: str, actions: Iterator[Action]) -> None:
        while batch := list(islice(actions, BULK)):
            self._cluster.bulk(alias, batch)
        if self._cluster.write("POST", f"/{alias}/_refresh")["_shards"]["failed"]:
            raise Unavailable("OpenSearch could not make the changes visible. Check its health.")

    def _most_telling(self, wanted: list[str]) -> list[str]:
        """Of too many stems, the rarest among those that the index holds."""
        if len(wanted) <= MOST_TERMS:
            return wanted
        counts = self._statistics(wanted)[1]
        return sorted(filter(counts.get, wanted), key=lambda stem: (counts[stem], stem))[:MOST_TERMS]

    def _statistics(self, wanted: Sequence[str]) -> tuple[int, dict[str, int]]:
        """The term vector of an imagined document gives them all in one request."""
        imagined = {
            "doc": {"words": " ".join(wanted) or "-"},
            "term_statistics": True,
            "positions": False,
            "offsets": False,
        }
        words = self._cluster.read(f"/{self._alias}/_termvectors?{SAME_COPY}", imagined)["term_vectors"].get(
            "words", {}
        )
        counts = {stem: figures.get("doc_freq", 0) for stem, figures in words.get("terms", {}).items()}
        return max(words.get("field_statistics", {}).get("doc_count", 0), 0), counts

    def _sorted(self, query: dict[str, Any], by: list[str], limit: int) -> Iterator[list[Any]]:
        """The sort values of the first `limit` matches."""
        path = f"/{self._alias}/_search?{SAME_COPY}&allow_partial_search_results=false&filter_path=hits.hits.sort"
        body = {"query": query, "sort": by, "track_total_hits": False, "stored_fields": "_none_"}
        for start in range(0, limit, PAGE):
            hits = self._cluster.read(path, body | {"size": min(limit - start, PAGE)}).get("hits", {}).get("hits", [])
            yield from (hit["sort"] for hit in hits)
            if len(hits) < PAGE:
                return
            body["search_after"] = hits[-1]["sort"]


def _action(entry: Indexed) -> Action:
    node = entry.node
    texts = {"words": _stemmed(entry.words), "context": _stemmed(entry.context)}
    return {"index": {"_id": node.id}}, {
        "id": node.id,
        "time": time_number(node.time),
        **Facets.of(node)._asdict(),
        **texts,
    }


def _stemmed(text: str) -> str:
    return " ".join(stems(tokens(text)))


def _tests(only: Filter, phrases: Sequence[str]) -> Iterator[dict[str, Any]]:
    yield from ({"terms": {name: sorted(allowed)}} for name, allowed in only.facets.items())
    if only.since or only.until:
        yield {"range": {"time": {"gte": max(time_number(only.since), 1), "lt": time_number(only.until or "9999")}}}
    for phrase in islice(dict.fromkeys(filter(None, map(_stemmed, phrases))), MOST_PHRASES):
        yield {"match_phrase": {"words": phrase}}
