"""What a person tells the memory: notes, corrections and pins."""

from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.gate.classify import classify_note
from hardwon.gate.events import CORRECTION, NOTE, PIN, NoteData, PinData
from hardwon.gate.standing import queries_of
from hardwon.store.embed import embed_if_possible
from hardwon.store.filing import open_project
from hardwon.store.nodes import find_node, presented
from hardwon.store.store import Store
from hardwon.text.plain import printable
from hardwon.types.events import new_id, now
from hardwon.types.nodes import Node

LONGEST_NOTE = 4000


def remember(
    store: Store, text: str, *, project: str | None = None, standing: str | None = None, by_agent: bool = False
) -> Node:
    """Add a note to the named project, or the current folder's. An agent's note never becomes a convention."""
    text = _checked(text)
    with store.writing():
        key = open_project(store, project)
        queries = queries_of(store, key)
        known = [query.id for query in queries]
        if standing and standing not in known:
            raise NotFound(f'There is no standing query "{standing}"{did_you_mean(standing, known)}.')
        standing = standing or classify_note(text, queries)
        note = NoteData("decisions" if by_agent and standing == "conventions" else standing, text, by_agent)
        store.append(key, [draft := NOTE.draft(new_id(), note, time=now())])
    return _stored(store, draft.id)


def correct(store: Store, node_id: str, text: str) -> Node:
    """Replace an L0 node by the user's own words. The old one stays, marked as replaced."""
    text = _checked(text)
    with store.writing():
        node = _evidence(store, node_id, "corrected")
        note = NoteData(node.standing or "root-causes", text)
        store.append(node.project, [draft := CORRECTION.draft(new_id(), note, node.id, time=now())])
    return _stored(store, draft.id)


def pin(store: Store, node_id: str, pinned: bool = True) -> Node:
    """Keep an L0 node in the memory and the brief, whatever else is learnt."""
    with store.writing():
        node = _evidence(store, node_id, "pinned")
        if node.kind == "case":
            raise HardwonError("A case is ranked by its track record: use `mem feedback`.")
        store.append(node.project, [PIN.draft(new_id(), PinData(pinned), node.id, (node.id,), now())])
    return _stored(store, node.id)


def _stored(store: Store, node_id: str) -> Node:
    if store.indexes.lag("vectors") < 50:  # a backlog is not this command's to clear
        embed_if_possible(store)
    return presented(store.records, find_node(store, node_id))


def _evidence(store: Store, node_id: str, verb: str) -> Node:
    node = find_node(store, node_id)
    if node.level != "L0":
        hint = "`mem show` lists the evidence behind it" if node.parents else "`mem remember` adds a note"
        raise HardwonError(f"{node.id[:8]} is at level {node.level}, and only L0 can be {verb}. {hint}.")
    return node


def _checked(text: str) -> str:
    text = printable(text).strip()
    if not 0 < len(text) <= LONGEST_NOTE:
        raise HardwonError(f"A note must have 1 to {LONGEST_NOTE:,} characters. For documents, use `mem ref add`.")
    return text
