"""A later gate's verdict over an earlier one's."""

from collections import defaultdict
from collections.abc import Collection

from hardwon.gate.events import EVIDENCE, REGATE, RegateData
from hardwon.store.store import Store
from hardwon.types.events import Draft, new_id, now


class Overruling:
    """Which of a project's evidence counts. Evidence that is overruled stays in the log, so a gate can be undone."""

    def __init__(self, store: Store, project: str) -> None:
        self._logged: dict[tuple[str, str], set[str]] = defaultdict(set)
        for event in store.records.events(EVIDENCE, project=project):
            self._logged[event.data.chunk, event.data.standing].add(event.id)
        regates = store.records.events(REGATE, project=project)
        self._kept = {(e.about, standing): set(e.data.keep) for e in regates for standing in e.data.standing}

    def counting(self, chunk: str, standing: str) -> set[str]:
        logged = self._logged.get((chunk, standing), set())
        return logged & self._kept.get((chunk, standing), logged)

    def overrule(self, chunk: str, standing: str, keep: Collection[str]) -> list[Draft]:
        """The event, if one is needed, after which just `keep` counts. It holds only ids, so it names no source."""
        if self.counting(chunk, standing) == set(keep):
            return []
        return [REGATE.draft(new_id(), RegateData((standing,), tuple(keep)), chunk, time=now())]
