"""Labels: what a person calls a conversation in another program, such as agent-manager."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from hardwon.store.features import Fold
from hardwon.store.records import Records
from hardwon.types.documents import ENTRY, EntryData
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node


class _Label(Struct, frozen=True):
    name: str
    conversations: list[str]
    """The current one first."""
    group: str = ""


def conversation_labels(records: Records) -> dict[str, str]:
    """By `Transcript.conversation`, such as "backend/api/fix login". A current conversation beats an earlier one."""
    nodes = list(records.nodes(level="C", kind="label"))
    earlier = {id_: node.text for node in nodes for id_ in node.details["conversations"][1:]}
    return earlier | {id_: node.text for node in nodes for id_ in node.details["conversations"][:1]}


def build(project: str, events: Sequence[Event[EntryData]]) -> Iterator[Indexed]:
    for event in events:
        if event.data.kind == "label" and (label := _label(event.data)):
            text = "/".join(filter(None, (label.group, label.name)))
            details = {"event": event.id, "conversations": label.conversations}
            node = Node(id=event.id, level="C", kind="label", project=project, text=text, details=details)
            yield Indexed(node)


def _label(entry: EntryData) -> _Label | None:
    try:
        return msgspec.convert(entry.data, _Label)
    except msgspec.ValidationError:  # A plug-in's entry may have any shape, and must not stop a rebuild.
        return None


FOLDS = (Fold("labels", (ENTRY,), "about", build),)
