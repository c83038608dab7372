"""Whether a sound event is within its author's rights.

One that is not is withheld and not refused. An honest user can write each of them, for instance by forgetting a
teammate's note on their own machine, and no such act may block their stream for ever.
"""

from collections.abc import Sequence

from hardwon.log.erasure import erased_by
from hardwon.log.lines import LOST, Envelope
from hardwon.log.streams import Stream
from hardwon.operations.store import Access
from hardwon.operations.team.holdings import Holdings
from hardwon.projections.projects import Projects
from hardwon.projections.records import Records, decoder
from hardwon.types.logged import ProjectData

NOT_YOURS_TO_ERASE = "only its author or an admin can erase an event for the team"
TAKEN = "someone else, or another project, has that record already"
ONLY_THE_SERVER = "only the server says whose a stream is"
RENAMES = "a push does not rename or merge projects"


class Admission:
    """Judges one batch of a stream, in order. `records` must show every project."""

    def __init__(self, records: Records, stream: Stream, access: Access, batch: Sequence[Envelope]) -> None:
        self._stream = stream
        self._project = records.projects().canonical(stream.project)
        self._holdings = Holdings(records, self._project, access)
        self._nodes = set(records.entries(event.id for event in batch))
        self._described = [(e.time, e.id, e.about, e.data) for e in records.events("project", ProjectData)]
        self.to_erase: set[str] = set()
        """The author's own events that withheld erasures covered. They must still go."""

    def objection(self, event: Envelope) -> str:
        """Why the event is withheld; empty if it is not."""
        holdings = self._holdings
        if event.type == LOST:
            return ""
        if records := erased_by(event):
            if holdings.may_erase(records):
                return ""
            self.to_erase |= holdings.erasable(records)
            return NOT_YOURS_TO_ERASE
        if event.type == "writer":
            return ONLY_THE_SERVER
        # A derived node, such as a brief, has an id and no event.
        displaces_node = event.id in self._nodes and not holdings.is_own(event.id)
        if displaces_node or holdings.is_taken(event.id) or any(map(holdings.is_outside, event.sources)):
            return TAKEN
        return RENAMES if event.type == "project" and not self._only_describes(event) else ""

    def _only_describes(self, event: Envelope) -> bool:
        """Rights follow names, so no project's name or key may change."""
        data = decoder(ProjectData).decode(event.data)
        if event.about != self._stream.project or data.into not in ("", self._project):
            return False
        described = [*self._described, (event.time, event.id, event.about, data)]
        if _names(described) != _names(self._described):
            return False
        self._described = described
        return True


def _names(described: list[tuple[str, str, str, ProjectData]]) -> dict[str, str]:
    in_order = sorted(described, key=lambda event: event[:2])
    return {project.key: project.name for project in Projects((key, data) for *_, key, data in in_order)}
