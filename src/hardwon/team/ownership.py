"""Whose each logged event is. Ids and erasure span all projects, so this looks at them all."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from hardwon.store.authors import claims
from hardwon.store.records import Records
from hardwon.store.store import Access


class Ownership:
    """What one party controls among these projects' events.

    A user controls their own, and an admin all but the server's claims. Without `access` it is the server that they
    are pulled from, which controls them all. `records` must show every project.
    """

    def __init__(self, records: Records, projects: Collection[str], access: Access | None = None) -> None:
        authors = claims(records)
        self._own: set[str] = set()
        self._others: set[str] = set()
        self._outside: set[str] = set()
        self._derived: dict[str, list[str]] = defaultdict(list)
        for id_, type_, project, writer, author, sources in records.db.execute(
            "SELECT id, type, project, writer, author, sources FROM events"
        ):
            controlled = access is None or (
                type_ != "writer" and (access.may("admin", project) or authors.get(writer, author) == access.author)
            )
            (self._outside if project not in projects else self._own if controlled else self._others).add(id_)
            for source in sources.split():
                self._derived[source].append(id_)

    def is_own(self, event_id: str) -> bool:
        return event_id in self._own

    def is_taken(self, event_id: str, sources: Iterable[str]) -> bool:
        """Whether such an event would replace another's, give a hold on what derives from it, or tie two projects."""
        is_others = event_id not in self._own and not self._own.issuperset(self._directly_covered([event_id]))
        return is_others or not self._outside.isdisjoint(sources)

    def may_erase(self, records: Collection[str]) -> bool:
        """Others' events go only where they derive from the caller's, as feedback on a case does."""
        return self._covered(records) <= self._covered(self.erasable(records))

    def erasable(self, records: Collection[str]) -> set[str]:
        """The ids of the caller's own events among what erasing `records` would cover."""
        return self._own & self._covered(records)

    def _directly_covered(self, records: Iterable[str]) -> set[str]:
        found: set[str] = set()
        for record in records:
            if record in self._own or record in self._others or record in self._outside:
                found.add(record)
            found.update(self._derived.get(record, ()))
        return found

    def _covered(self, records: Iterable[str]) -> set[str]:
        covered: set[str] = set()
        while records := self._directly_covered(records) - covered:
            covered |= records
        return covered
