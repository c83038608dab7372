"""Whose each logged event is. Ids and erasure span all projects, so this looks at them all."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from hardwon.operations.store import Access
from hardwon.projections.records import Records
from hardwon.types.logged import WriterData


def claims(records: Records) -> dict[str, str]:
    """Each writer that has pushed, with its user."""
    return {event.about: event.data.author for event in records.events("writer", WriterData)}


class Holdings:
    """What one caller controls in one project: their own events, or as its admin all but the server's claims."""

    def __init__(self, records: Records, project: str, access: Access) -> None:
        authors, is_admin = claims(records), access.may("admin", project)
        self._own: set[str] = set()
        self._others: set[str] = set()
        self._outside: set[str] = set()
        self._derived: dict[str, list[str]] = defaultdict(list)
        for id_, type_, owner, writer, author, sources in records.db.execute(
            "SELECT id, type, project, writer, author, sources FROM events"
        ):
            controlled = type_ != "writer" and (is_admin or authors.get(writer, author) == access.author)
            (self._outside if owner != project else self._own if controlled else self._others).add(id_)
            for source in sources.split():
                self._derived[source].append(id_)

    def is_own(self, event_id: str) -> bool:
        return event_id in self._own

    def is_taken(self, event_id: str) -> bool:
        """Whether an event with this id would replace another's, or let its author erase what derives from it."""
        return event_id not in self._own and not self._own.issuperset(self._directly_covered([event_id]))

    def is_outside(self, event_id: str) -> bool:
        return event_id in self._outside

    def may_erase(self, records: Collection[str]) -> bool:
        """Others' events go only where they derive from the caller's, as feedback on a case does."""
        return self._covered(records) <= self._covered(self.erasable(records))

    def erasable(self, records: Collection[str]) -> set[str]:
        """The ids of the caller's own events among what erasing `records` would cover."""
        own = self._own & self._covered(records)
        return own if self._outside.isdisjoint(self._covered(own)) else set()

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
