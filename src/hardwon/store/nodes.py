"""Nodes as a caller sees them: by the start of their id, and under their project's name."""

import re
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from hardwon.errors import HardwonError, NotFound
from hardwon.store.records import Records, pages
from hardwon.store.settle import owner_of
from hardwon.store.store import Store
from hardwon.text.plain import clip
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import LEVELS, Node


def presented(records: Records, node: Node) -> Node:
    """With its project's name in place of the key."""
    return replace(node, project=records.projects().name(node.project))


def find_node(store: Store, node_id: str) -> Node:
    """By its id, or the first four or more digits of it."""
    prefix, records = node_id.strip().lower(), store.records
    found = records.ids_starting(prefix) if re.fullmatch("[0-9a-f]{4,24}", prefix) else []
    if len(found) > 1:
        raise HardwonError(f"Several nodes start with {prefix}: {', '.join(sorted(found))}. Give more of the id.")
    if not (found and (node := records.node(found[0]))):
        raise NotFound(f'No node has the id "{clip(node_id, 40)}". `mem query` shows the id of each hit.')
    return node


def built_from(store: Store, groups: Iterable[tuple[str, str]]) -> list[Indexed]:
    """Every node that an event with one of these (project, about) may have a part in."""
    owners = {owner_of(fold, *group) for group in groups for fold in store.features().folds}
    return [entry for page in pages(owners) for entry in store.records.scan(owner=page)]


def export(store: Store, levels: Collection[str] = LEVELS, project: str | None = None) -> Iterator[Node]:
    records = store.records
    projects = records.projects()
    key = projects.find(project) if project else None
    return (replace(node, project=projects.name(node.project)) for node in records.nodes(level=levels, project=key))
