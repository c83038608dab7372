"""The words of a catalog, and all that can be told from words alone."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from hardwon.catalog.match.intent import Intent, read_intent
from hardwon.catalog.match.spelling import Speller, is_english
from hardwon.catalog.playbook_types import PlaybookMetadata
from hardwon.catalog.read.actions import PLAIN_DEPLOY, UNSTATED, are_neighbours, are_opposites, verbs
from hardwon.catalog.read.words import ENVIRONMENT_OF, GENERIC_ROOTS, content, root, split

Agreement = Literal["same", "near", "unknown", "other", "opposite"]
Roots = frozenset[str]
_THE_WHOLE = frozenset(map(root, ("host", "cluster", "stack", "everything", "whole", "entire")))
NAME, ALIAS, PROSE, TAG, STEP, IMPORT = 1.0, 0.8, 0.65, 0.5, 0.5, 0.2
"""How much a word says about a playbook, by where it stands."""


class Indexed(Struct, frozen=True, kw_only=True):
    """A playbook with its words as roots."""

    playbook: PlaybookMetadata
    action: str
    environment: str | None
    names: tuple[Roots, ...]
    """The service first, then its aliases."""
    words: dict[str, float]
    """Each with how much it says about the playbook, from 1 for a word of its name."""
    spellings: Roots
    does: frozenset[str]
    """Its action, and others that its name or description gives it: `shrink-osd.yml` "removes an OSD"."""
    actions: frozenset[str]
    """All that its name, description, notes and steps speak of."""


class Index:
    def __init__(self, playbooks: Sequence[PlaybookMetadata]) -> None:
        self.entries = list(map(_indexed, _introduced(playbooks)))
        self.families = _families(self.entries)
        """For each playbook, the places of those for the same service, its own among them."""
        self.holders: dict[str, dict[int, float]] = {}
        for place, entry in enumerate(self.entries):
            for word, strength in entry.words.items():
                self.holders.setdefault(word, {})[place] = strength
        self._name_words = sorted({word for entry in self.entries for word in entry.names[0]})
        names = [" ".join(split(name)) for playbook in playbooks for name in (playbook.service, *playbook.aliases)]
        self._speller = Speller((word for entry in self.entries for word in entry.spellings), names)
        own = {entry.environment: entry.environment for entry in self.entries if entry.environment}
        self._environments = own | ENVIRONMENT_OF

    def read(self, text: str) -> Intent:
        return read_intent(text, self._speller, self._environments)

    def weight(self, word: str) -> float:
        """From 1 for a word of one playbook or none, down to near 0 for a word of all."""
        total = len(self.entries) + 20  # so that a small catalog's words do not all seem common
        rarity = math.log(total / max(sum(self.holders.get(word, {}).values()), 1)) / math.log(total)
        return rarity * (0.2 if word in GENERIC_ROOTS else 1)

    def forms(self, word: str) -> list[str]:
        """The catalog's roots that a word may stand for: rabbit for rabbitmq, but not vault for vaultwarden."""
        own = root(word)
        if len(own) < 3:
            return [own]
        is_name = not is_english(word)
        longer = [other for other in self.holders if _is_form(own, other, is_name)]
        short = [name for name in self._name_words if _abbreviates(name, word) or _abbreviates(word, name)]
        return list(dict.fromkeys([own, *longer, *short]))

    def exact(self, intent: Intent) -> list[int]:
        """The playbooks that the intent names in whole words, with nothing left over and nothing in disagreement."""
        if parts := PurePath(intent.file).parts:
            paths = (PurePath(entry.playbook.path.lower()) for entry in self.entries)
            return [place for place, path in enumerate(paths) if path.parts[-len(parts) :] == parts]
        if not intent.is_plain or intent.is_question or intent.has_number:
            return []
        said = frozenset(map(root, intent.subject))
        agreeing = [
            (place, entry)
            for place, entry in enumerate(self.entries)
            if entry.action in intent.actions
            and not entry.playbook.is_test
            and (entry.action != "deploy" or intent.names_a_deploy or root(intent.verb) in entry.words)
            and intent.environment in (None, entry.environment)
        ]
        named = [place for place, entry in agreeing if _is_named(said, entry)]
        named = [place for place in named if self.entries[place].names[0] == said] or named
        named = [place for place in named if self.entries[place].words.get(root(intent.verb)) == NAME] or named
        return [place for place in named if self.entries[place].environment == intent.environment] or named

    def twins(self, intent: Intent) -> list[set[int]]:
        """Sets of playbooks that differ only in an environment, if the intent names none."""
        alike: dict[tuple[Roots, str], dict[int, str]] = {}
        for place, entry in enumerate(self.entries) if intent.environment is None else ():
            if entry.environment and entry.environment not in intent.denied_environments:
                alike.setdefault((entry.names[0], entry.action), {})[place] = entry.environment
        return [set(places) for places in alike.values() if len(set(places.values())) > 1]


def _is_form(said: str, known: str, is_name: bool) -> bool:
    shorter, longer = (said, known) if len(said) < len(known) else (known, said)
    if len(shorter) < 3 or shorter not in longer:
        return False
    rest = longer.replace(shorter, "", 1)
    if is_name and shorter == said:  # diag for diagnosis, and ftp for proftpd
        return len(rest) <= 4 or (len(said) > 3 and longer.startswith(said))
    if len(shorter) < 5 or not longer.startswith(shorter):
        return is_name and len(shorter) > 4 and len(rest) < 3
    return len(rest) < 3 or (len(rest) < 5 and not (is_english(rest) or is_english(f"{rest}e")))


def _abbreviates(short: str, word: str) -> bool:
    """mgr for manager, mon for monitor, and rgw for the host rgw2."""
    if not 2 < len(short) < min(len(word), 5) or short[0] != word[0]:
        return False
    if re.search("[aeiouy]", short):
        return word.startswith(short) and (word[len(short) :].isdigit() or (len(short) == 3 and len(word) > 6))
    return bool(re.fullmatch(".*".join(map(re.escape, short)) + r"(?:s|\d*)", word))


def _is_named(said: Roots, entry: Indexed) -> bool:
    telling = said - GENERIC_ROOTS
    if not telling:
        # "add a user" for add-user.yml, and "reboot all hosts" for reboot.yml, which names no service.
        return bool(said) and (said == entry.names[0] or (said <= _THE_WHOLE and _is_only_a_verb(entry)))
    return any(name <= said and name - GENERIC_ROOTS and telling <= name | entry.names[0] for name in entry.names)


def _is_only_a_verb(entry: Indexed) -> bool:
    words = split(entry.playbook.service)
    return any(len(verb.places) == len(words) for verb in verbs(words))


def action_agreement(intent: Intent, entry: Indexed) -> Agreement:
    if not entry.does.isdisjoint(intent.actions):
        return "same"
    undoes = intent.opening[2:] if intent.opening.startswith(("un", "de")) else ""
    if entry.action in intent.denied_actions or (
        entry.words.get(root(undoes), 0) >= PROSE and root(intent.opening) not in entry.words
    ):
        return "opposite"
    if not intent.actions or (entry.action == UNSTATED and "remove" not in intent.actions):
        return "unknown"
    if any(are_opposites(entry.action, action) for action in intent.actions) and entry.action not in intent.further:
        return "opposite"
    if intent.action_is_guess:
        return "unknown"
    return "near" if any(are_neighbours(entry.action, action) for action in intent.actions) else "other"


def environment_agreement(intent: Intent, entry: Indexed) -> Agreement:
    if entry.environment in intent.denied_environments and entry.environment != intent.environment:
        return "other"
    if not (intent.environment and entry.environment):
        return "unknown"
    return "same" if intent.environment == entry.environment else "other"


def roots(text: str) -> Roots:
    return frozenset(map(root, content(split(text))))


def _introduced(playbooks: Sequence[PlaybookMetadata]) -> Iterable[PlaybookMetadata]:
    """The playbook that backs a service up seldom says what the service is, but the one that deploys it does."""
    known = {playbook.service: playbook.aliases[:3] for playbook in playbooks if playbook.action == "deploy"}
    for playbook in playbooks:
        names = known.get(playbook.service) if playbook.action != "deploy" else None
        yield playbook.model_copy(update={"notes": (", ".join(names), *playbook.notes)}) if names else playbook


@lru_cache(maxsize=4096)
def _indexed(playbook: PlaybookMetadata) -> Indexed:
    """Metadata from a caller may say `install` and `prod` where ours says `deploy` and `production`."""
    verb = next(verbs(split(playbook.action)), None)
    environment = (playbook.environment or "").casefold()
    names = tuple(roots(name) for name in (playbook.service, *playbook.aliases))
    stem = PurePath(playbook.path).stem
    # The more steps and roles it has, the less any one of them says.
    fields = [
        (IMPORT, playbook.imports),
        (STEP / (1 + len(playbook.steps) / 80), playbook.steps),
        (TAG, playbook.tags),
        (PROSE if len(playbook.aliases) <= 5 else TAG, playbook.notes),
        (PROSE, (playbook.description,)),
        (ALIAS if len(playbook.aliases) <= 3 else PROSE, playbook.aliases),
        (NAME, (playbook.service, playbook.action, stem)),
    ]
    prose = [playbook.action, stem, *re.split(r"[.;:] ", playbook.description), *playbook.notes, *playbook.steps]
    action = verb.actions[0] if verb else playbook.action.casefold()
    return Indexed(
        playbook=playbook,
        action=action,
        does=frozenset({action, *_also_does(playbook, action)}),
        environment=ENVIRONMENT_OF.get(environment, environment or None),
        names=names,
        words={word: strength for strength, texts in fields for word in roots(" ".join(texts))},
        spellings=frozenset(split(" ".join(text for _, texts in fields for text in texts))),
        actions=frozenset(action for text in prose for verb in verbs(split(text)) for action in verb.actions),
    )


def _also_does(playbook: PlaybookMetadata, action: str) -> set[str]:
    stem = split(PurePath(playbook.path).stem)
    if action == "deploy" and not PLAIN_DEPLOY.isdisjoint(stem):
        return set()  # setup-backups.yml makes no backup
    own = roots(playbook.service) - GENERIC_ROOTS
    sentences = [split(text) for text in re.split(r"[.;:] ", playbook.description)[:3] if own & roots(text)]
    told = {verb.actions[0] for words in sentences for verb in islice(verbs(words), 1)} - {"deploy", "check"}
    named = {verb.actions[0] for verb in verbs(stem)} - {"deploy"}
    return {other for other in named | told if not are_opposites(action, other) or {action, other} <= named}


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
