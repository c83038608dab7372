"""What a person tells the memory: notes, corrections, pins and drops."""

from msgspec.structs import replace

from hardwon.config import did_you_mean
from hardwon.errors import Conflict, HardwonError, NotFound
from hardwon.gate.classify import classify_note
from hardwon.gate.events import CORRECTION, DROP, NOTE, PIN, DropData, NoteData, PinData
from hardwon.gate.standing import queries_of
from hardwon.ids import is_id
from hardwon.store.clock import later
from hardwon.store.embed import embed_if_possible
from hardwon.store.filing import open_project
from hardwon.store.nodes import find_node, presented
from hardwon.store.store import Store
from hardwon.text.plain import clip, printable
from hardwon.types.events import SHARED, Draft, new_id
from hardwon.types.nodes import Node

LONGEST_NOTE = 4000


def remember(
    store: Store,
    text: str,
    *,
    project: str | None = None,
    standing: str | None = None,
    by_agent: bool = False,
    everywhere: bool = False,
) -> Node:
    """Add a note to the named project, the current folder's, or all. An agent's note never becomes a convention."""
    text = _checked(text)
    if everywhere and project:
        raise HardwonError("A note is either for one project or for everywhere. Leave one of the two out.")
    with store.writing():
        key = SHARED if everywhere else open_project(store, project)
        queries = queries_of(store, key)
        known = [query.id for query in queries]
        if standing and standing not in known:
            raise NotFound(f'There is no standing query "{standing}"{did_you_mean(standing, known)}.')
        standing = standing or ("conventions" if everywhere else classify_note(text, queries))
        note = NoteData("decisions" if by_agent and standing == "conventions" else standing, text, by_agent)
        store.append(key, [draft := NOTE.draft(new_id(), note, time=_next_time(store, key))])
    return _stored(store, draft.id)


def correct(store: Store, node_id: str, text: str, *, overrule: bool = True) -> Node:
    """Replace a line or a piece of evidence by the user's own words. Evidence stays, marked as replaced."""
    text = _checked(text)
    with store.writing():
        if not overrule:
            _refuse_if_corrected(store, node_id)
        node = _line(store, node_id, "corrected")
        note = NoteData(node.standing or "root-causes", text)
        draft = CORRECTION.draft(new_id(), note, node.id, time=_next_time(store, node.project))
        store.append(node.project, [draft])
    return _stored(store, draft.id)


def pin(store: Store, node_id: str, pinned: bool = True) -> Node:
    """Keep a line or a piece of evidence in the memory and the brief, whatever else is learnt."""
    with store.writing():
        node = _line(store, node_id, "pinned")
        if node.kind == "case":
            raise HardwonError("A case is ranked by its track record: use `mem feedback`.")
        about = (node.id, (node.id,), _next_time(store, node.project))
        undone = [_drop(store, node, False)] if pinned and node.details.get("dropped") else []
        store.append(node.project, [*undone, PIN.draft(new_id(), PinData(pinned), *about)])
    return _stored(store, node.id)


def drop(store: Store, node_id: str, dropped: bool = True) -> Node:
    """Take a line out of the brief and the memories, or put it back. Nothing is erased, and search still finds it."""
    with store.writing():
        node = _line(store, node_id, "dropped")
        store.append(node.project, [_drop(store, node, dropped)])
    return _stored(store, node.id)


def _drop(store: Store, node: Node, dropped: bool) -> Draft:
    """One's own is private. A signed-in user tends the team's brief, so theirs goes where a pull finds it."""
    draft = DROP.draft(new_id(), DropData(dropped), node.id, (node.id,), _next_time(store, node.project))
    return replace(draft, stream="memory") if store.access.author else draft


def _refuse_if_corrected(store: Store, node_id: str) -> None:
    """A line that a model wrote has no node once it is corrected, so a whole id is not looked up."""
    if earlier := store.records.events(CORRECTION, about=node_id if is_id(node_id) else find_node(store, node_id).id):
        who, text = earlier[-1].author or "Someone", clip(earlier[-1].data.text, 600)
        raise Conflict(f'{who} has changed it already, to: "{text}"')


def _next_time(store: Store, project: str) -> str:
    return later(store.records, project, NOTE, CORRECTION, PIN, DROP)


def _stored(store: Store, node_id: str) -> Node:
    if store.indexes.lag("vectors") < 50:  # a backlog is not this command's to clear
        embed_if_possible(store)
    return presented(store.records, find_node(store, node_id))


def _line(store: Store, node_id: str, verb: str) -> Node:
    node = find_node(store, node_id)
    if node.level != "L0" and node.kind != "point":
        hint = "`mem brief` shows the id of each line" if node.parents else "`mem remember` adds a note"
        raise HardwonError(
            f"{node.id[:8]} is at level {node.level}, and only L0 or a line of the brief can be {verb}. {hint}."
        )
    return node


def _checked(text: str) -> str:
    text = printable(text).strip()
    if not 0 < len(text) <= LONGEST_NOTE:
        raise HardwonError(f"A note must have 1 to {LONGEST_NOTE:,} characters. For documents, use `mem ref add`.")
    return text
