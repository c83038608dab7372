"""The cycle guard against stored text: an agent that repeats a reference page or a skill gives no evidence."""

from hardwon.errors import Unavailable
from hardwon.store.store import Store
from hardwon.text.shingles import ShingleMatcher
from hardwon.text.tokens import content_tokens
from hardwon.types.gating import Chunk, Decision
from hardwon.types.indexed import CATALOG, DRAFTS, REFERENCE, Filter

CANDIDATES = 5
LONGEST_QUERY = 60
REASON = "it repeats a reference page or a skill"


class CycleGuard:
    def __init__(self, store: Store) -> None:
        self._store = store
        present = "SELECT 1 FROM nodes WHERE corpus = ? LIMIT 1"
        self._corpora = [c for c in (REFERENCE, CATALOG, DRAFTS) if store.records.db.execute(present, [c])]
        self._everything: ShingleMatcher | None = None

    def filter(self, chunk: Chunk, decision: Decision) -> Decision:
        if not (self._corpora and decision.quotes) or (chunk.turn.role == "user" and not chunk.subagent):
            return decision
        try:
            known = self._everything or self._nearest(chunk, decision)
        except Unavailable:
            known = self._everything = self._all_text()
        return without_repeats(chunk, decision, known, REASON)

    def _nearest(self, chunk: Chunk, decision: Decision) -> ShingleMatcher:
        indexes, known = self._store.indexes, ShingleMatcher()
        for quote in decision.quotes:
            terms = dict.fromkeys(content_tokens(chunk.turn.text[quote.start : quote.end])[:LONGEST_QUERY], 1.0)
            ids = [id_ for c in self._corpora for id_, _ in indexes.lexical(c).search(terms, Filter(), CANDIDATES)]
            for entry in indexes.records.entries(ids).values():
                known.add(entry.node.text)
                known.add(entry.words)
        return known

    def _all_text(self) -> ShingleMatcher:
        """While the search server is down. It is slower, and finds the same."""
        known = ShingleMatcher()
        for entry in self._store.indexes.records.scan(corpus=self._corpora):
            known.add(entry.node.text)
            known.add(entry.words)
        return known


def without_repeats(chunk: Chunk, decision: Decision, known: ShingleMatcher, why: str) -> Decision:
    """The cycle guard."""
    quotes = tuple(quote for quote in decision.quotes if not known.covers(chunk.turn.text[quote.start : quote.end]))
    if quotes == decision.quotes:
        return decision
    return Decision(f"{decision.reason}; a part was left out: {why}" if quotes else why, quotes)
