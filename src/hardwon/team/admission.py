"""Taking in the lines of a push or a pull.

An event that goes beyond its sender's rights is withheld and not refused. An honest user can write one, for instance
by forgetting a teammate's note on their own machine, and no such act may block their stream for ever.
"""

from collections.abc import Sequence

from hardwon.errors import HardwonError
from hardwon.log import lines
from hardwon.log.erasure import erased_by
from hardwon.log.events import ERASURE, EraseData
from hardwon.log.lines import LOST, Envelope, NewerEnvelope
from hardwon.log.streams import Stream
from hardwon.log.transfer import Gap, receive
from hardwon.store.events import PROJECT, ProjectData
from hardwon.store.projects import Projects
from hardwon.store.records import Records, decoder, pages
from hardwon.store.store import Store
from hardwon.team.ownership import Ownership
from hardwon.team.wire import Withheld
from hardwon.types.events import new_id, now

NOT_YOURS_TO_ERASE = "only its author or an admin of its project can erase an event"
TAKEN = "someone else, or another project, has that record already"
ONLY_THE_SERVER = "only the server says whose a stream is"
RENAMES = "a push does not rename or merge projects"

Line = tuple[Envelope, bytes]


def parse(content: bytes) -> list[Line]:
    parsed = []
    for number, line in enumerate(content.removesuffix(b"\n").split(b"\n") if content else (), 1):
        try:
            parsed.append((lines.decode(line), line))
        except NewerEnvelope:
            raise HardwonError("The events are in a newer log format. Upgrade hardwon where they arrive.") from None
        except ValueError:
            raise HardwonError(f"Line {number} of those sent is no event, or does not match its checksum.") from None
    return parsed


def beyond_head(store: Store, stream: Stream, sent: list[Line]) -> list[Line]:
    """Raises `Gap` or `Diverged` before anything is written."""
    head = store.log.head(stream).seq
    if sent and [event.seq for event, _ in sent] != list(range(start := sent[0][0].seq, start + len(sent))):
        raise HardwonError("The events are not numbered in order.")
    if sent and sent[0][0].seq > head + 1:
        raise Gap(stream, head + 1)
    receive(store.log, stream, [line for event, line in sent if event.seq <= head], frozenset())
    return [(event, line) for event, line in sent if event.seq > head]


def admit(
    store: Store, stream: Stream, new: Sequence[Line], ownership: Ownership, objections: Sequence[str] = ()
) -> list[Withheld]:
    """Commit lines that follow the stream's head, with a placeholder for each that reaches beyond `ownership`.

    `objections` are further reasons to withhold, one for each line. Call it inside `writing`, on the whole store.
    """
    records, admitted, withheld, to_erase = store.records, [], [], set[str]()
    # A derived node, such as a brief, has an id and no event.
    nodes = {id_ for id_ in records.entries(event.id for event, _ in new) if not ownership.is_own(id_)}
    for (event, line), reason in zip(new, objections or [""] * len(new), strict=True):
        if erasing := erased_by(event):
            if not ownership.may_erase(erasing):
                to_erase |= ownership.erasable(erasing)  # the sender's own part must still go
                reason = NOT_YOURS_TO_ERASE
        elif event.type != LOST and (event.id in nodes or ownership.is_taken(event.id, event.sources)):
            reason = reason or TAKEN
        if reason:
            withheld.append(Withheld(event.id, event.type, reason))
        admitted.append(lines.placeholder(LOST, event.seq, event.id) if reason else line)
    # The stream's own lines go last, so that a transfer that is cut short and repeated misses no step.
    if erasures := [ERASURE.draft(new_id(), EraseData(tuple(ids)), time=now()) for ids in pages(sorted(to_erase))]:
        store.log.append(Stream(store.writer, stream.project, "memory"), erasures)
    receive(store.log, stream, admitted, records.erased({id_ for e, _ in new for id_ in (e.id, *e.sources)}))
    return withheld


def objections_to_push(records: Records, stream: Stream, events: Sequence[Envelope]) -> list[str]:
    """Rights follow projects' names and streams' claims, so nothing pushed may change either."""
    project = records.projects().canonical(stream.project)
    described = [(e.time, e.id, e.about, e.data) for e in records.events(PROJECT)]
    names, objections = _names(described), []
    for event in events:
        reason = ONLY_THE_SERVER if event.type == "writer" else ""
        if event.type == "project":
            data = decoder(ProjectData).decode(event.data)
            then = [*described, (event.time, event.id, event.about, data)]
            if event.about == stream.project and data.into in ("", project) and _names(then) == names:
                described = then
            else:
                reason = RENAMES
        objections.append(reason)
    return objections


def _names(described: list[tuple[str, str, str, ProjectData]]) -> dict[str, str]:
    in_order = sorted(described, key=lambda event: event[:2])
    return {project.key: project.name for project in Projects((key, data) for *_, key, data in in_order)}
