"""The signs that a playbook does what an intent asks, as numbers for the confidence model."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from hardwon.catalog.match.index import Index, Indexed, Roots, action_agreement, environment_agreement, roots
from hardwon.catalog.match.intent import Intent
from hardwon.catalog.match.spelling import is_english
from hardwon.catalog.match.vectors import catalog_vectors, embed
from hardwon.catalog.playbook_types import PlaybookMetadata
from hardwon.catalog.read.actions import UNSTATED, VERB_WORDS
from hardwon.catalog.read.words import GENERIC_ROOTS, root
from hardwon.models.embedder import Embedder

SHORTLIST = 12

FOR = {
    "similar": "the cosine between the intent and the playbook",
    "named": 'one of its names is said in full: "uptime kuma"',
    "explained": "the share of the intent's words that this service's playbooks use, rare ones counting most",
    "words_shared": "how many of the intent's words this playbook uses, rare ones counting most",
    "same_action": '"tear down" for a playbook that removes',
    "rare_action_agrees": "the same, for an action other than deploy, which most playbooks have",
    "same_environment": '"to prod" for a playbook under production/',
}
AGAINST = {
    "behind_best": "how much more similar the most similar playbook is",
    "behind_best_service": "the same, between the thing named and the playbooks of this service",
    "outnamed": 'a longer name is said in full: "jenkins agents", not "jenkins"',
    "strange_name": 'an unexplained word that is not everyday English: "the mysql db" for postgres',
    "leftover": 'it is named, but with more: "the rabbitmq exporter" for rabbitmq',
    "unexplained_rest": 'unexplained words after a preposition: "firmware on the wifi points" for switches',
    "near_action": '"upgrade" for a playbook that deploys',
    "other_action": '"remove" for a playbook that deploys',
    "adds_to_it": '"add a queue to rabbitmq" for the playbook that installs it',
    "question": '"what is consul for"',
    "other_environment": '"to staging" for a playbook under production/',
}


class Candidate(Struct, frozen=True):
    place: int
    signals: dict[str, float]
    is_unsure: bool
    """However well it fits, it is too easy to mistake here, and too costly."""

    @property
    def is_ruled_out(self) -> bool:
        """Its action or environment disagrees, so it is never named, however well the rest fits."""
        return bool(self.signals["other_action"] or self.signals["other_environment"])

    @property
    def only_sounds_alike(self) -> bool:
        """The intent is an unknown name and no more. To the model, gitlab is much like gitea."""
        return bool(self.signals["strange_name"] and not self.signals["explained"])


class Judge:
    """Hybrid search over a catalog, then a closer look at the best few."""

    def __init__(self, index: Index, embedder: Embedder | None, cache: Path | None = None) -> None:
        self._index, self._embedder = index, embedder
        playbooks = [entry.playbook for entry in index.entries]
        wholes = [_whole(playbook, _introduction(index, place)) for place, playbook in enumerate(playbooks)]
        vectors = catalog_vectors([*wholes, *map(_about, playbooks)], embedder, cache)
        self._wholes, self._abouts = vectors[: len(playbooks)], vectors[len(playbooks) :]

    def candidates(self, intent: Intent) -> list[Candidate]:
        index, said = self._index, _roots((*intent.subject, *intent.background))
        thing = " ".join((*intent.background, *intent.subject)) if said - GENERIC_ROOTS else intent.text
        text_vector, thing_vector = embed([intent.text, thing], self._embedder)
        whole, about = self._wholes @ text_vector, self._abouts @ thing_vector
        shared = np.array([self._share(said, entry.words) for entry in index.entries])
        agrees = np.array([action_agreement(intent, entry) == "same" for entry in index.entries])
        shortlist = np.argsort(-(whole + about + shared + 0.2 * agrees), kind="stable")[:SHORTLIST].tolist()
        names = {place: self._longest_name(index.entries[place], said) for place in shortlist}
        return [
            Candidate(
                place,
                {
                    "similar": float(whole[place]),
                    "behind_best": float(whole.max() - whole[place]),
                    "behind_best_service": float(about.max() - about[index.families[place]].max()),
                    "outnamed": max(names.values()) - names[place],
                    **self._word_signals(intent, place, said),
                    **_action_signals(intent, index.entries[place]),
                },
                _lacks_a_verb(intent, index.entries[place]) or _removes_too_much(intent, index.entries[place]),
            )
            for place in shortlist
        ]

    def _word_signals(self, intent: Intent, place: int, said: Roots) -> dict[str, float]:
        index, entry = self._index, self._index.entries[place]
        # The playbook that backs a service up seldom says what the service is, but the one that deploys it does.
        explained = entry.words.union(*(index.entries[kin].about for kin in index.families[place]))
        left = [
            word for word in intent.subject if root(word) not in GENERIC_ROOTS and not _among(root(word), explained)
        ]
        in_head = [word for word in left if word in intent.head]
        named = any(self._share(name, said) > 0.85 for name in entry.names)
        return {
            "named": float(named),
            "explained": self._share(said, explained),
            "words_shared": min(
                sum(index.weight(word) for word in sorted(said) if _among(word, entry.words | self._kin_names(place))),
                3,
            ),
            "strange_name": float(not all(map(_is_everyday, in_head))),
            "leftover": float(named and bool(in_head)),
            "unexplained_rest": min(len(left) - len(in_head), 3) / 3,
        }

    def _kin_names(self, place: int) -> Roots:
        return roots(" ".join(_introduction(self._index, place)))

    def _longest_name(self, entry: Indexed, said: Roots) -> float:
        names = [name for name in entry.names if all(_among(word, said) for word in name)]
        return max((sum(map(self._index.weight, sorted(name))) for name in names), default=0.0)

    def _share(self, words: Roots, among: Roots) -> float:
        """The share of `words` that are in `among`, rare ones counting most."""
        weights = {word: self._index.weight(word) for word in sorted(words)}
        return sum(weight for word, weight in weights.items() if _among(word, among)) / (sum(weights.values()) or 1)


def _action_signals(intent: Intent, entry: Indexed) -> dict[str, float]:
    action, environment = action_agreement(intent, entry), environment_agreement(intent, entry)
    has_verb = root(intent.verb) in entry.words
    return {
        "same_action": float(action == "same"),
        "near_action": float(action == "near"),
        "other_action": float(action == "other"),
        "rare_action_agrees": float(action == "same" and entry.action != "deploy"),
        "adds_to_it": float(intent.verb in ("add", "create") and action == "same" and not has_verb),
        "question": float(intent.is_question and entry.action != "check"),
        "same_environment": float(environment == "same"),
        "other_environment": float(environment == "other"),
    }


def _lacks_a_verb(intent: Intent, entry: Indexed) -> bool:
    """With an unknown verb, "axe the wiki" is as like the wiki's deploy as any intent can be."""
    if intent.actions or (intent.is_wish and entry.action in ("deploy", UNSTATED)):
        return False
    return not (entry.action == UNSTATED and root(intent.opening) in entry.words)


def _removes_too_much(intent: Intent, entry: Indexed) -> bool:
    """Whoever says "delete the wiki's drafts" must not get the playbook that deletes the wiki."""
    things = _roots(word for word in intent.head if word not in VERB_WORDS) - GENERIC_ROOTS
    is_named = any(name <= things | GENERIC_ROOTS for name in entry.names)
    return entry.action == "remove" and is_named and not all(_among(thing, entry.words) for thing in things)


def _among(word: str, words: Roots) -> bool:
    """Also by a slightly longer or shorter form: rabbit and rabbitmq, but not vault and vaultwarden."""
    if word in words or len(word) < 5:
        return word in words
    pairs = (sorted((word, other), key=len) for other in words if other.startswith(word[:5]))
    endings = (longer.removeprefix(shorter) for shorter, longer in pairs)
    return any(len(ending) <= 4 and not (len(ending) > 2 and is_english(ending)) for ending in endings)


def _is_everyday(word: str) -> bool:
    return len(word) < 3 or is_english(word) or word[-1].isdigit()


def _roots(words: Iterable[str]) -> Roots:
    return frozenset(map(root, words))


def _introduction(index: Index, place: int) -> Sequence[str]:
    """What the service is called in its deploy playbook, for the others, which take that for known."""
    entry = index.entries[place]
    kin = (index.entries[other] for other in index.families[place] if entry.action != "deploy")
    return next((k.playbook.aliases for k in kin if k.action == "deploy" and k.names[0] == entry.names[0]), ())


def _whole(playbook: PlaybookMetadata, introduction: Sequence[str]) -> str:
    title = f"{playbook.action} {playbook.service} {playbook.environment or ''}"
    return _sentences([title, *(playbook.aliases or introduction), playbook.description, *playbook.steps[:8]])


def _about(playbook: PlaybookMetadata) -> str:
    return _sentences([playbook.service, *playbook.aliases, playbook.description or " ".join(playbook.steps[:2])])


def _sentences(parts: Sequence[str]) -> str:
    return ". ".join(part.strip() for part in parts if part.strip())
