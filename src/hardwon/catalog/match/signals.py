"""The signs that a playbook does what an intent asks, as numbers for the confidence model."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePath

import numpy as np
from msgspec import Struct

from hardwon.catalog.match.index import PROSE, Index, Indexed, action_agreement, environment_agreement
from hardwon.catalog.match.intent import Intent
from hardwon.catalog.match.spelling import is_english
from hardwon.catalog.match.vectors import catalog_vectors, embed
from hardwon.catalog.playbook_types import PlaybookMetadata
from hardwon.catalog.read.actions import UNSTATED, VERB_WORDS, are_neighbours
from hardwon.catalog.read.words import GENERIC_ROOTS, root, split
from hardwon.models.embedder import Embedder

SHORTLIST, MOST_PASSAGES = 16, 10
BACKGROUND = 0.5
"""The weight of a word that stands outside the request's own clause."""
_VERB_ROOTS = frozenset(map(root, VERB_WORDS - {"health", "log", "power", "version"}))

FOR = {
    "similar": "the cosine between the intent and the playbook as a whole",
    "similar_passage": "the same, with the closest of its sentences, notes and first steps",
    "leads": "how far it is ahead of every other playbook in likeness",
    "leads_in_words": "the same, in the words that it has",
    "does_the_whole": 'its name is only the action, and no part is named: "stop the cluster" for stop.yml',
    "words_shared": "how many of the intent's words it has, rare ones counting most",
    "sole_holder": "how nearly it alone has one of the words",
    "name_and_action": "the share of its name that is said, if the action is its own too",
    "named": 'one of its names is said in full: "uptime kuma"',
    "same_action": '"tear down" for a playbook that removes',
    "rare_action_agrees": "the same, for an action other than deploy, which most playbooks have",
    "verb_said": "it is described with the intent's very verb",
    "further_action": "it does what a later verb asks for",
    "same_environment": '"to prod" for a playbook under production/',
}
AGAINST = {
    "behind_best": "how much more similar the most similar playbook is",
    "behind_part": "the same, between the thing named and its closest passage",
    "behind_whole": "the same, between the intent and the playbook as a whole",
    "behind_best_thing": "the same, between the thing named and what each playbook acts on",
    "behind_in_words": "how much more of the intent's words another playbook covers",
    "behind_in_name": "how much more of its name is said for another playbook with a suitable action",
    "outnamed": 'a longer name is said in full: "jenkins agents", not "jenkins"',
    "strange_name": 'it lacks a word that is not everyday English: "the mysql db" for postgres',
    "missing_head": "the share that it lacks of the words for the thing acted on",
    "unknown_head": "the share of them that the whole catalog lacks",
    "near_action": '"upgrade" for a playbook that deploys',
    "other_action": '"back up" for a playbook that deploys',
    "action_nowhere": "neither its name, its description nor its steps have the action",
    "special_action": "its action is not deploy, and was not asked for",
    "opposite_action": '"remove" for a playbook that deploys',
    "unknown_verb": "the intent opens with a word that no table knows, and that it lacks",
    "half_done": '"back it up and upgrade it" for a playbook that only backs up',
    "adds_to_it": '"add a queue to rabbitmq" for the playbook that installs it',
    "question": '"what is consul for"',
    "other_environment": '"to staging" for a playbook under production/',
}


class Candidate(Struct, frozen=True):
    place: int
    signals: dict[str, float]
    likeness: float
    """In words and meaning, whatever its action."""
    is_unsure: bool
    """However well it fits, it is too easy to mistake here, and too costly."""
    is_unwanted_test: bool

    @property
    def is_ruled_out(self) -> bool:
        """It does the opposite, or does it elsewhere, so it is never named, however well the rest fits."""
        return bool(self.signals["opposite_action"] or self.signals["other_environment"])


class Judge:
    """Hybrid search over a catalog, then a closer look at the best few."""

    def __init__(self, index: Index, embedder: Embedder | None, cache: Path | None = None) -> None:
        self._index, self._embedder = index, embedder
        texts = [_texts(entry.playbook) for entry in index.entries]
        self._starts = np.cumsum([0, *map(len, texts[:-1])])
        self._vectors = catalog_vectors([text for own in texts for text in own], embedder, cache)

    def candidates(self, intent: Intent) -> list[Candidate]:
        index = self._index
        agreements = np.array([action_agreement(intent, entry) for entry in index.entries])
        agrees, fitting = agreements == "same", ~np.isin(agreements, ("other", "opposite"))
        rivals = agrees if agrees.any() else fitting
        words = _Words(index, intent, rivals)
        thing = " ".join((*intent.background, *intent.subject)) or intent.text
        by_text, by_thing = embed([intent.text, thing], self._embedder) @ self._vectors.T
        part = np.maximum.reduceat(by_thing, self._starts)
        whole, name, about = by_text[self._starts], by_text[self._starts + 1], by_thing[self._starts + 2]
        passage = np.maximum.reduceat(by_text, self._starts)
        likeness = (whole + name + passage) / 3
        closeness = 2 * likeness + words.covered
        order = np.argsort(-(closeness + 0.2 * agrees), kind="stable")
        part_is_named = any(words.is_named(place) for place in np.flatnonzero(agrees).tolist())
        said = np.array([words.share_of_name(place) for place in range(len(index.entries))])
        found = []
        for place in order[:SHORTLIST].tolist():
            entry = index.entries[place]
            signals = {
                "similar": float(whole[place]),
                "similar_passage": float(passage[place]),
                "behind_best": float(likeness.max() - likeness[place]),
                "behind_best_thing": float(about.max() - about[index.families[place]].max()),
                "behind_in_name": max((said * rivals).max() - said[place], 0),
                "leads": _lead(likeness * fitting, place),
                "leads_in_words": _lead(words.mass * (rivals if agrees[place] else fitting), place),
                "does_the_whole": float(agrees[place] and entry.names[0] <= _VERB_ROOTS and not part_is_named),
                "behind_part": float(part.max() - part[place]),
                "behind_whole": float(whole.max() - whole[place]),
                "name_and_action": agrees[place] * said[place],
                **words.signals(place),
                **_action_signals(intent, entry),
            }
            is_unsure = (
                _is_easy_to_mistake(intent, signals)
                or _is_only_about_it(intent, entry)
                or _removes_too_much(intent, entry)
            )
            is_unwanted_test = entry.playbook.is_test and "test" not in intent.text
            found.append(Candidate(place, signals, float(closeness[place]), is_unsure, is_unwanted_test))
        return found


class _Words:
    """An intent's words against every playbook's: a row for each word, a column for each playbook."""

    def __init__(self, index: Index, intent: Intent, rivals: np.ndarray) -> None:
        """`rivals` marks the playbooks whose action suits the intent best."""
        self._index = index
        self.said = list({root(word): word for word in (*intent.background, *intent.subject)}.values())
        forms = [index.forms(word) for word in self.said]
        self._roots = {form for own in forms for form in own} | {root(word) for word in intent.text.split()}
        self.held = np.zeros((len(self.said), len(index.entries)))
        for row, own in zip(self.held, forms, strict=True):
            for form in own:
                for place, strength in index.holders.get(form, {}).items():
                    row[place] = max(row[place], strength)
        telling = np.array([root(word) not in GENERIC_ROOTS for word in self.said], bool)
        in_subject = np.array([word in intent.subject for word in self.said], bool)
        self._in_head = np.array([word in intent.head for word in self.said], bool) & telling
        rarity = np.array([min(index.weight(form) for form in own) for own in forms])
        self._weights = rarity * np.where(in_subject, 1, BACKGROUND)
        self.mass = self._weights @ self.held
        self.covered = self.mass / (self._weights.sum() or 1)
        self._longest_names = np.array([self._longest_name(entry) for entry in index.entries])
        self._longest_rival = self._longest_names[rivals].max(initial=0)

    def signals(self, place: int) -> dict[str, float]:
        index, weights, held = self._index, self._weights, self.held[:, place]
        kin = index.families[place] if index.entries[place].action != "deploy" else []
        has = (held > 0) | (self.held[:, kin] >= PROSE).any(axis=1)
        missing, head_size = self._in_head & ~has, max(self._in_head.sum(), 1)
        shares = held / np.maximum(self.held.sum(axis=1), 1e-9)
        return {
            "behind_in_words": self.covered.max() - self.covered[place],
            "words_shared": min(float(weights @ held), 3),
            "sole_holder": (shares * weights).max(initial=0),
            "named": float(self.is_named(place)),
            "outnamed": max(self._longest_rival - self._longest_names[place], 0),
            "strange_name": float(any(not _is_everyday(self.said[row]) for row in np.flatnonzero(missing))),
            "missing_head": missing.sum() / head_size,
            "unknown_head": (self._in_head & ~self.held.any(axis=1)).sum() / head_size,
        }

    def share_of_name(self, place: int) -> float:
        name = self._index.entries[place].names[0] - _VERB_ROOTS - GENERIC_ROOTS
        return len(name & self._roots) / (len(name) or 1)

    def is_named(self, place: int) -> bool:
        return bool(self._longest_names[place])

    def _longest_name(self, entry: Indexed) -> float:
        names = entry.names if len(entry.names) <= 4 else entry.names[:1]
        names = [name for name in names if name <= self._roots and name - _VERB_ROOTS]
        return max((sum(map(self._index.weight, sorted(name))) for name in names), default=0.0)


def _lead(scores: np.ndarray, place: int) -> float:
    return float(np.clip(scores[place] - np.delete(scores, place).max(initial=0), 0, 1))


def _action_signals(intent: Intent, entry: Indexed) -> dict[str, float]:
    action, environment = action_agreement(intent, entry), environment_agreement(intent, entry)
    verb = entry.words.get(root(intent.verb or intent.opening), 0)
    expected = {"deploy", UNSTATED, *intent.further, *["check"] * intent.is_question}
    differs = (
        action != "same" and bool(intent.actions) and not intent.action_is_guess and "deploy" not in intent.actions
    )
    return {
        "same_action": float(action == "same"),
        "near_action": float(action == "near"),
        "other_action": float(action == "other"),
        "opposite_action": float(action == "opposite"),
        "action_nowhere": float(differs and entry.actions.isdisjoint(intent.actions)),
        "special_action": float(action != "same" and entry.does.isdisjoint(expected)),
        "rare_action_agrees": float(not (entry.does - {"deploy"}).isdisjoint(intent.actions)),
        "verb_said": 0.0 if intent.names_a_deploy else verb,
        "further_action": float(entry.action in intent.further),
        "unknown_verb": float(bool(intent.opening) and not verb),
        "half_done": float(
            any(not (more in entry.actions or are_neighbours(more, entry.action)) for more in intent.further)
        ),
        "adds_to_it": float(intent.verb in ("add", "create") and action == "same" and not verb),
        "question": float(intent.is_question and "check" not in entry.does),
        "same_environment": float(environment == "same"),
        "other_environment": float(environment == "other"),
    }


def _is_easy_to_mistake(intent: Intent, signals: dict[str, float]) -> bool:
    """To the model, gitlab is much like gitea, and "axe the wiki" is as like the wiki's deploy as any intent can be."""
    only_sounds_alike = signals["strange_name"] and not signals["words_shared"] and signals["missing_head"] == 1
    has_no_verb = signals["unknown_verb"] and len(intent.subject) <= (4 if signals["named"] else 2)
    is_half = signals["half_done"] and len(intent.subject) + len(intent.background) < 8  # a story has stray verbs
    return bool(only_sounds_alike or has_no_verb or is_half or signals["question"])


def _is_only_about_it(intent: Intent, entry: Indexed) -> bool:
    """In "install the squid exporter" the last word is the thing, and squid only says which."""
    *before, thing = ["", *map(root, intent.head)]
    is_other = thing not in GENERIC_ROOTS and thing not in entry.words and bool(before) and before[-1] in entry.names[0]
    return is_other and entry.action == "deploy" and "deploy" in intent.actions


def _removes_too_much(intent: Intent, entry: Indexed) -> bool:
    """Whoever says "delete the wiki's drafts" must not get the playbook that deletes the wiki."""
    # A step that mentions the drafts changes nothing: it removes them among all the rest.
    things = {root(word) for word in intent.head if word not in VERB_WORDS} - GENERIC_ROOTS
    is_named = any(name <= things | GENERIC_ROOTS for name in entry.names)
    return "remove" in entry.does and is_named and any(entry.words.get(thing, 0) < PROSE for thing in things)


def _is_everyday(word: str) -> bool:
    return len(word) < 3 or is_english(word) or word[-1].isdigit()


def _texts(playbook: PlaybookMetadata) -> list[str]:
    """The whole, its name, what it acts on, and then its passages."""
    title = " ".join(dict.fromkeys([playbook.action, *split(playbook.service), playbook.environment or ""]))
    stem = " ".join(split(PurePath(playbook.path).stem))
    names, prose = [playbook.service, *playbook.aliases[:8]], [playbook.description, *playbook.notes]
    steps = playbook.steps or playbook.imports
    passages = [*playbook.notes, *re.split(r"(?<=[.;]) ", playbook.description)[:4], *steps]
    return [
        _sentences([title, *names[1:], *prose[:2], *steps[:8]]),
        stem if playbook.action == UNSTATED else title.strip(),
        _sentences([*names, playbook.description[:200] or " ".join(steps[:2])]),
        *[passage for passage in passages if " " in passage][:MOST_PASSAGES],
    ]


def _sentences(parts: Sequence[str]) -> str:
    return ". ".join(part.strip() for part in parts if part.strip())
