"""From memory to new skills: drafting one, and accepting it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from hardwon.catalog.drafts.document import LONGEST_NAME, VALID_NAME, skill_name, skill_text, without_mark
from hardwon.catalog.drafts.material import gather
from hardwon.catalog.drafts.writing import rewritten
from hardwon.catalog.entries import include_skills
from hardwon.catalog.events import SKILL_DRAFT, SkillDraftData
from hardwon.catalog.fold import draft_path
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.store.store import Store
from hardwon.store.vault.markup import ownership
from hardwon.text.decoding import decode
from hardwon.types.events import new_id, now


class SkillDraft(Struct, frozen=True):
    name: str
    path: str
    text: str


class Accepted(Struct, frozen=True):
    name: str
    paths: list[str]
    catalog: str
    """The source through which it is matched from now on."""


def draft_skill(
    store: Store,
    origin: str,
    *,
    project: str | None = None,
    about: str = "",
    name: str | None = None,
    dry_run: bool = False,
    approve: Callable[[str], None] | None = None,
) -> SkillDraft:
    """Draft a skill from a standing query's memory or from a case. `origin` is the id of either.

    With `approve`, which is shown the estimate and may raise, the configured model writes it.
    """
    if name is not None and not (VALID_NAME.fullmatch(name) and len(name) <= LONGEST_NAME):
        raise HardwonError(f'"{name}" is no valid name for a skill. Try "{skill_name(name)}".')
    material = gather(store, origin, project, about)
    name, records = name or material.name, store.records
    if any(event.project != material.project for event in records.events(SKILL_DRAFT, about=name)):
        raise HardwonError(f'Another project has a draft called "{name}". Choose a name with --name.')
    text = skill_text(name, rewritten(store, material, approve) if approve else material.outline)
    if not dry_run:
        turns = [source for id_ in material.events if (event := records.event(id_)) for source in event.sources]
        # Forgetting a phrase erases an event with its first source, which here need not hold the phrase.
        sources = tuple(dict.fromkeys([event_id := new_id(), *material.events, *turns]))
        store.append(material.project, [SKILL_DRAFT.draft(event_id, SkillDraftData(text), name, sources, now())])
    return SkillDraft(name, str(store.home / "vault" / draft_path(name)), text)


def accept_skill(store: Store, name: str, folders: Sequence[str | os.PathLike[str]] = ()) -> Accepted:
    """Copy a draft, with any edits, into skill folders. If one holds another skill of that name, nothing is written."""
    drafts = {event.about: event.data.text for event in store.records.events(SKILL_DRAFT)}
    if name not in drafts:
        raise NotFound(f'There is no draft "{name}"{did_you_mean(name, drafts)}. `mem skill draft` makes one.')
    file = store.home / "vault" / draft_path(name)
    text = without_mark(decode(file.read_bytes()), ownership(draft_path(name))) if file.is_file() else drafts[name]
    places = [Path(os.path.abspath(os.path.expanduser(folder)), name, "SKILL.md") for folder in folders or _defaults()]
    for place in places:
        if place.resolve().is_relative_to(store.home.resolve()):
            raise HardwonError(f"{place.parents[1]} is inside hardwon's own home, where no agent looks. Name another.")
        if os.path.lexists(place.parent) and not (place.is_file() and place.read_bytes() == text.encode()):
            raise HardwonError(f"{place.parent} exists, and is left as it is. Move it, or draft again with --name.")
    for place in places:
        if not place.is_file():
            place.parent.mkdir(parents=True)
            place.write_bytes(text.encode())
    return Accepted(name, [str(place) for place in places], include_skills(store, places))


def _defaults() -> list[Path]:
    """These two reach Claude Code, Codex, pi, Gemini CLI and OpenCode."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    return [Path.home() / ".agents" / "skills", claude / "skills"]
