"""The store's catalog: its entries, its settings, and the sources that it comes from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

from hardwon.catalog.types import THRESHOLD
from hardwon.config import did_you_mean
from hardwon.errors import NotFound
from hardwon.home import current_generation
from hardwon.store.store import Store

T = TypeVar("T")


class MatchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    threshold: Annotated[float, Meta(gt=0, le=1)] = THRESHOLD
    skill_graph: bool = False


def match_settings(store: Store) -> MatchSettings:
    return store.config.section("match", MatchSettings)


def stored_entries(store: Store, kind: Literal["playbook", "skill"], convert: Callable[[dict[str, Any]], T]) -> list[T]:
    """By path. One that a plug-in or another release wrote in another shape is named and left out."""
    found = []
    for path, data in sorted({e.node.text: e.node.details["data"] for e in store.records.scan(kind=kind)}.items()):
        try:
            found.append(convert(data | {"path": path}))
        except ValueError:
            store.reporter.warn(f"{path} is stored in a form that is no {kind}. Run `mem source sync`.")
    return found


def catalog_entries(store: Store, name: str) -> list[dict[str, Any]]:
    """What was read from one source: each entry's `kind` and `path`, and its metadata."""
    nodes = list(store.records.nodes(kind=("playbook", "skill")))
    own = sorted((node for node in nodes if node.details["source"] == name), key=lambda node: node.text)
    if not own:
        hint = did_you_mean(name, {node.details["source"] for node in nodes})
        raise NotFound(f'No catalog "{name}" holds anything{hint}. `mem catalog list` lists the catalogs.')
    return [{"kind": node.kind, "path": node.text, **node.details["data"]} for node in own]


def vector_file(store: Store, name: str) -> Path | None:
    """It lies among the indexes, so that an erasure destroys it with them."""
    folder = current_generation(str(store.home))
    return Path(folder, f"{name}.npz") if folder else None


def include_skills(store: Store, files: Sequence[Path]) -> str:
    """Bring one of these copies of a skill into the catalog, and return the name of its source."""
    from hardwon.sources.manage import add_source, list_sources
    from hardwon.sources.sync import sync

    sources = list_sources(store)
    for source in sources:
        if source.type in ("catalog", "skills") and any(file.is_relative_to(source.location) for file in files):
            sync(store, [source.name], embed=False)
            return source.name
    taken = {source.name for source in sources}
    name = next(name for name in ("skills", *(f"skills-{n}" for n in range(2, len(taken) + 3))) if name not in taken)
    add_source(store, name, {"type": "skills", "path": str(files[0].parents[1])}, embed=False)
    return name
