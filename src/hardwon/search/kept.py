"""The evidence that the gate cut from a passage."""

from collections.abc import Iterable

from hardwon.store.records import Records, decoder, pages
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node


class Kept:
    """For one query. Evidence has its turn's time, by which it is looked up."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._times: set[tuple[str, str]] = set()
        self._by_turn: dict[str, dict[str, Indexed]] = {}

    def fetch(self, passages: Iterable[Node]) -> None:
        """Many at once, for speed."""
        wanted = {(passage.project, passage.time) for passage in passages} - self._times
        self._times |= wanted
        for page in pages(wanted):
            projects, times = map(set, zip(*page, strict=True))
            clause, values = self._records.where(kind="evidence", project=projects, level="L0", time=times)
            for (text,) in self._records.db.execute(f"SELECT entry FROM nodes{clause}", values):
                entry = decoder(Indexed).decode(text)
                self._by_turn.setdefault(entry.node.details["turn"], {})[entry.node.id] = entry

    def within(self, passage: Node) -> list[Indexed]:
        """What was replaced or pinned first, as that must not go unseen."""
        self.fetch([passage])
        own = passage.details
        found = [
            entry
            for entry in self._by_turn.get(own["turn"], {}).values()
            if entry.node.details["start"] < own["end"] and own["start"] < entry.node.details["end"]
        ]
        return sorted(
            found, key=lambda entry: (not is_replaced(entry), "pinned" not in entry.node.details, entry.node.id)
        )


def is_replaced(entry: Indexed) -> bool:
    return "superseded_by" in entry.node.details
