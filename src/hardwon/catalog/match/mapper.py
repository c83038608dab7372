"""From an intent to a playbook, the cheapest certain way first."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.catalog.events import Certainty, MappingData
from hardwon.catalog.match.confidence import Weights, chances, fitted_weights
from hardwon.catalog.match.index import Index, action_agreement, environment_agreement
from hardwon.catalog.match.intent import Intent, intent_hash
from hardwon.catalog.match.mappings import Mappings, MappingsInMemory
from hardwon.catalog.match.suggestions import EMPTY_CATALOG, suggest
from hardwon.catalog.playbook_types import Alternative, MappingResult, Method, PlaybookMetadata
from hardwon.catalog.types import THRESHOLD, Mapping
from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.models.embedder import Embedder
from hardwon.models.minilm import MiniLM
from hardwon.types.documents import Entry, Skipped

if TYPE_CHECKING:
    from hardwon.catalog.match.signals import Judge

ALTERNATIVES, MOST_REQUESTS = 3, 8
SEEN_TO_WORK = 0.9
"""The confidence in the one playbook that an agent ran when it was asked in the same words."""
DEFAULT_EMBEDDER = MiniLM()  # loads on first use

Ranked = list[tuple[int, float]]


class TaskMapper:
    """Names the playbook for an intent, or none. It never runs one.

    >>> mapper = TaskMapper([PlaybookMetadata(path="wiki.yml", service="wiki", action="deploy")])
    >>> mapper.match("roll out the wiki").path
    'wiki.yml'
    """

    def __init__(
        self,
        playbooks: Iterable[PlaybookMetadata],
        *,
        threshold: float = THRESHOLD,
        embedder: Embedder | None = DEFAULT_EMBEDDER,
        mappings: Mappings | None = None,
        cache: Path | None = None,
        weights: Weights | None = None,
        served: Iterable[tuple[str, str]] = (),
    ) -> None:
        """Without an `embedder`, nothing is guessed. `cache` is a file for vectors.

        `served` holds earlier requests, the oldest first, each with the path of the playbook that was run for it.
        """
        if not 0 < threshold <= 1:
            raise HardwonError(f"the threshold is {threshold}. Give a confidence above 0 and at most 1, such as 0.85.")
        self._by_path = {playbook.path: playbook for playbook in playbooks}
        self.playbooks = tuple(self._by_path.values())
        self.threshold = threshold
        self.skipped: Sequence[Skipped] = ()
        """The files that `from_folder` could not read, each with its reason."""
        self._embedder, self._cache, self._weights = embedder, cache, weights or fitted_weights("playbooks")
        self._mappings = mappings or MappingsInMemory()
        self._served = list(dict.fromkeys(served))
        self._index = Index([_with_requests(playbook, self._served) for playbook in self.playbooks])

    @classmethod
    def from_folder(cls, folder: str | os.PathLike[str], **options: Any) -> TaskMapper:
        """A mapper for the Ansible playbooks under `folder`. `options` are those of the constructor."""
        from hardwon.catalog.read.ansible import scan_playbooks

        found = list(scan_playbooks(os.fspath(folder)))
        mapper = cls((PlaybookMetadata(path=e.path, **e.data) for e in found if isinstance(e, Entry)), **options)
        mapper.skipped = [item for item in found if isinstance(item, Skipped)]
        return mapper

    def match(self, intent: str) -> MappingResult:
        """Raises `Unavailable` if the model is needed and does not load."""
        key = _key(intent)
        if not self.playbooks:
            return MappingResult(method="none", suggestion=EMPTY_CATALOG, verdict="nothing")
        known = [mapping for mapping in self._mappings.of(key) if mapping.path in self._by_path]
        rejected = {mapping.path for mapping in known if mapping.verdict == "rejected"}
        for mapping in known:
            if mapping.verdict == "confirmed":
                return self._cached(mapping)
        read = self._index.read(intent)
        exact = [place for place in self._index.exact(read) if self.playbooks[place].path not in rejected]
        if len(exact) == 1:
            return self._named(self.playbooks[exact[0]].path, "exact", 1.0)
        if len({self._index.entries[place].environment for place in exact}) > 1 or (exact and read.file):
            return self._unnamed(intent, read, [(place, 1 / len(exact)) for place in exact])
        if (path := self._ran_for(key, read)) and path not in rejected and self.threshold <= SEEN_TO_WORK:
            return self._named(path, "cached", SEEN_TO_WORK)
        for mapping in known:
            if mapping.verdict == "guess" and mapping.basis == self._basis and mapping.confidence >= self.threshold:
                return self._cached(mapping)
        return self._search(intent, read, rejected)

    def confirm(self, intent: str, path: str | os.PathLike[str]) -> PlaybookMetadata:
        """From now on `intent` means this playbook. `path` may be any ending that only one playbook has."""
        return self._teach(intent, path, "confirmed")

    def reject(self, intent: str, path: str | os.PathLike[str]) -> PlaybookMetadata:
        """Never name or offer this playbook for `intent` again."""
        return self._teach(intent, path, "rejected")

    def mappings(self, intent: str) -> list[Mapping]:
        """What is remembered about `intent`, with `use_count` and `last_used_at`."""
        return self._mappings.of(_key(intent))

    def _ran_for(self, key: str, intent: Intent) -> str | None:
        paths = {path for request, path in self._served if intent_hash(request) == key}
        ran = [entry for entry in self._index.entries if entry.playbook.path in paths]
        fits = len(ran) == 1 and action_agreement(intent, ran[0]) != "opposite"
        return ran[0].playbook.path if fits and environment_agreement(intent, ran[0]) != "other" else None

    def _search(self, text: str, intent: Intent, rejected: set[str]) -> MappingResult:
        candidates = self._judge.candidates(intent)
        # A rejected playbook keeps its share: that it is wrong does not make the next one right.
        ranked = [
            (place, chance)
            for place, chance in chances(candidates, self._weights, self._index.twins(intent))
            if self.playbooks[place].path not in rejected
        ]
        if not (ranked and self._embedder and ranked[0][1] >= self.threshold):
            return self._unnamed(text, intent, ranked)
        path, confidence = self.playbooks[ranked[0][0]].path, ranked[0][1]
        self._mappings.record(_key(text), MappingData(path, "guess", confidence, self._basis))
        return self._named(path, "semantic", confidence, ranked[1:])

    def _cached(self, mapping: Mapping) -> MappingResult:
        self._mappings.record(mapping.intent_hash, MappingData(mapping.path, "used"))
        return self._named(mapping.path, "cached", mapping.confidence)

    def _named(self, path: str, method: Method, confidence: float, others: Ranked | None = None) -> MappingResult:
        return MappingResult(
            method=method,
            path=path,
            confidence=confidence,
            alternatives=self._alternatives(others or []),
            required_vars=list(self._by_path[path].required_vars),
        )

    def _unnamed(self, text: str, intent: Intent, ranked: Ranked) -> MappingResult:
        entries = [(self._index.entries[place], chance) for place, chance in ranked]
        verdict, suggestion = suggest(text, intent, self._index, entries, can_deny=self._embedder is not None)
        return MappingResult(
            method="none",
            verdict=verdict,
            confidence=ranked[0][1] if ranked else 0.0,
            alternatives=self._alternatives(ranked),
            suggestion=suggestion,
        )

    def _alternatives(self, ranked: Ranked) -> list[Alternative]:
        return [Alternative(path=self.playbooks[p].path, confidence=chance) for p, chance in ranked[:ALTERNATIVES]]

    def _teach(self, intent: str, path: str | os.PathLike[str], verdict: Certainty) -> PlaybookMetadata:
        playbook = self._find(os.fspath(path))
        self._mappings.record(_key(intent), MappingData(playbook.path, verdict))
        return playbook

    def _find(self, path: str) -> PlaybookMetadata:
        if whole := self._by_path.get(path) or self._by_path.get(os.path.abspath(os.path.expanduser(path))):
            return whole
        parts = Path(path).parts
        ending = [playbook for playbook in self.playbooks if Path(playbook.path).parts[-len(parts) :] == parts]
        if len(ending) > 1:
            raise HardwonError(f"{path} could be {ending[0].path} or {ending[1].path}. Give more of its path.")
        if not ending:
            hint = did_you_mean(path, {str(Path(*Path(known).parts[-len(parts) :])) for known in self._by_path})
            raise NotFound(f"{path} is no playbook of the catalog{hint}. If it is new, run `mem source sync`.")
        return ending[0]

    @cached_property
    def _judge(self) -> Judge:
        from hardwon.catalog.match.signals import Judge

        return Judge(self._index, self._embedder, self._cache)

    @cached_property
    def _basis(self) -> str:
        """All that a guess rests on. When any of it changes, the guess lapses."""
        playbooks = sorted(entry.playbook.model_dump_json() for entry in self._index.entries)
        grounds = [self._embedder.name if self._embedder else "", repr(sorted(self._weights.items())), *playbooks]
        return hashlib.sha256("\n".join(grounds).encode(errors="replace")).hexdigest()[:16]


def _with_requests(playbook: PlaybookMetadata, served: Sequence[tuple[str, str]]) -> PlaybookMetadata:
    requests = [request for request, path in served if path == playbook.path][-MOST_REQUESTS:]
    return playbook.model_copy(update={"notes": (*requests, *playbook.notes)}) if requests else playbook


def _key(intent: str) -> str:
    if not intent.strip():
        raise HardwonError('the intent is empty. Say what to do and to what, as in "restart the wiki".')
    return intent_hash(intent)
