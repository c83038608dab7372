"""The words of a catalog, and all that can be told from words alone."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from hardwon.catalog.match.intent import Intent, read_intent
from hardwon.catalog.match.spelling import Speller
from hardwon.catalog.playbook_types import PlaybookMetadata
from hardwon.catalog.read.actions import UNSTATED, are_neighbours, verbs
from hardwon.catalog.read.words import ENVIRONMENT_OF, GENERIC_ROOTS, content, root, split

Agreement = Literal["same", "near", "unknown", "other"]
Roots = frozenset[str]


class Indexed(Struct, frozen=True, kw_only=True):
    """A playbook with its words as roots."""

    playbook: PlaybookMetadata
    action: str
    environment: str | None
    names: tuple[Roots, ...]
    """The service first, then its aliases."""
    about: Roots
    """The words of its names, description and tags."""
    words: Roots
    """Those, and the words of its steps."""


class Index:
    def __init__(self, playbooks: Sequence[PlaybookMetadata]) -> None:
        self.entries = [_indexed(playbook) for playbook in playbooks]
        self.families = _families(self.entries)
        """For each playbook, the places of those for the same service, its own among them."""
        self._counts = Counter(word for entry in self.entries for word in entry.words)
        names = [" ".join(split(name)) for playbook in playbooks for name in (playbook.service, *playbook.aliases)]
        self._speller = Speller((word for playbook in playbooks for word in split(_all_text(playbook))), names)
        own = {entry.environment: entry.environment for entry in self.entries if entry.environment}
        self._environments = own | ENVIRONMENT_OF

    def read(self, text: str) -> Intent:
        return read_intent(text, self._speller, self._environments)

    def weight(self, word: str) -> float:
        """From 1 for a word of one playbook or none, down to near 0 for a word of all."""
        total = len(self.entries) + 20  # so that a small catalog's words do not all seem common
        rarity = math.log(total / max(self._counts[word], 1)) / math.log(total)
        return rarity * (0.2 if word in GENERIC_ROOTS else 1)

    def exact(self, intent: Intent) -> list[int]:
        """The playbooks that the intent names in whole words, with nothing left over and nothing in disagreement."""
        if parts := PurePath(intent.file).parts:
            paths = (PurePath(entry.playbook.path.lower()) for entry in self.entries)
            return [place for place, path in enumerate(paths) if path.parts[-len(parts) :] == parts]
        if not intent.is_plain or intent.is_question:
            return []
        said = frozenset(map(root, intent.subject))
        agreeing = [
            (place, entry)
            for place, entry in enumerate(self.entries)
            if action_agreement(intent, entry) == "same"
            and (entry.action != "deploy" or intent.names_a_deploy or root(intent.verb) in entry.words)
            and intent.environment in (None, entry.environment)
        ]
        named = [place for place, entry in agreeing if _is_named(said, entry)]
        return [place for place in named if self.entries[place].environment == intent.environment] or named

    def twins(self, intent: Intent) -> list[set[int]]:
        """Sets of playbooks that differ only in an environment, if the intent names none."""
        alike: dict[tuple[Roots, str], dict[int, str]] = {}
        for place, entry in enumerate(self.entries) if intent.environment is None else ():
            if entry.environment and entry.environment not in intent.denied_environments:
                alike.setdefault((entry.names[0], entry.action), {})[place] = entry.environment
        return [set(places) for places in alike.values() if len(set(places.values())) > 1]


def _is_named(said: Roots, entry: Indexed) -> bool:
    telling = said - GENERIC_ROOTS
    if not telling:
        # "add a user" for add-user.yml, and "reboot all hosts" for reboot.yml, which names no service.
        return bool(said) and (said == entry.names[0] or _is_only_a_verb(entry.playbook.service, said))
    return any(name <= said and name - GENERIC_ROOTS and telling <= name | entry.names[0] for name in entry.names)


def _is_only_a_verb(service: str, said: Roots) -> bool:
    return said == {"host"} and any(len(verb.places) == len(split(service)) for verb in verbs(split(service)))


def action_agreement(intent: Intent, entry: Indexed) -> Agreement:
    undoes = intent.opening[2:] if intent.opening.startswith(("un", "de")) else ""
    if entry.action in intent.denied_actions or (
        root(undoes) in entry.words and root(intent.opening) not in entry.words
    ):
        return "other"
    if not _does_all(intent, entry):
        return "other"
    if entry.action in intent.actions:
        return "same"
    if not intent.actions or (entry.action == UNSTATED and "remove" not in intent.actions):
        return "unknown"
    return "near" if any(are_neighbours(entry.action, action) for action in intent.actions) else "other"


def _does_all(intent: Intent, entry: Indexed) -> bool:
    """Whether it also does what else the intent asks for. Half of a request is not the request."""
    if not intent.further:
        return True
    done = {action for verb in verbs(split(_all_text(entry.playbook))) for action in verb.actions}
    return all(action in done or are_neighbours(action, entry.action) for action in intent.further)


def environment_agreement(intent: Intent, entry: Indexed) -> Agreement:
    if entry.environment in intent.denied_environments and entry.environment != intent.environment:
        return "other"
    if not (intent.environment and entry.environment):
        return "unknown"
    return "same" if intent.environment == entry.environment else "other"


def roots(text: str) -> Roots:
    return frozenset(map(root, content(split(text))))


def _indexed(playbook: PlaybookMetadata) -> Indexed:
    """Metadata from a caller may say `install` and `prod` where ours says `deploy` and `production`."""
    verb = next(verbs(split(playbook.action)), None)
    environment = (playbook.environment or "").casefold()
    names = tuple(roots(name) for name in (playbook.service, *playbook.aliases))
    return Indexed(
        playbook=playbook,
        action=verb.actions[0] if verb else playbook.action.casefold(),
        environment=ENVIRONMENT_OF.get(environment, environment or None),
        names=names,
        about=roots(" ".join([playbook.description, *playbook.tags])).union(*names),
        words=roots(_all_text(playbook)),
    )


def _all_text(playbook: PlaybookMetadata) -> str:
    parts = (playbook.service, *playbook.aliases, playbook.description, *playbook.tags, *playbook.steps)
    return " ".join([playbook.action, PurePath(playbook.path).stem, *parts])


def _families(entries: Sequence[Indexed]) -> list[list[int]]:
    """Two playbooks are for the same service if they share a name, or one's service begins the other's."""
    keys = [set(_keys(entry.playbook)) for entry in entries]
    members: dict[str, list[int]] = {}
    for place, own in enumerate(keys):
        for key in own:
            members.setdefault(key, []).append(place)
    return [sorted({place, *(other for key in own for other in members[key])}) for place, own in enumerate(keys)]


def _keys(playbook: PlaybookMetadata) -> Iterable[str]:
    names = [*split(playbook.service)[:1], playbook.service, *playbook.aliases]
    for name in names:
        if key := "".join(word for word in map(root, split(name)) if word not in GENERIC_ROOTS):
            yield key[:8]  # postgres and postgresql
