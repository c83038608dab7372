"""Skills, and what is remembered about matches."""

from collections.abc import Sequence
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from hardwon.catalog.events import Certainty, MappingData
from hardwon.types.answers import SkillHit

THRESHOLD = 0.65
"""The confidence from which a playbook is named."""
MOST_SKILLS = 5
SKILL_BUDGET = 20_000
"""Tokens of `SKILL.md` that one task gets by default: four skills of the longest advised size."""


class Skill(Struct, frozen=True, kw_only=True):
    """One `SKILL.md`."""

    name: str
    path: str
    description: str
    tokens: int = 0
    """What it costs an agent to read."""
    headings: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    """The names of skills that it does not work without."""
    mentions: tuple[str, ...] = ()
    """Names in its text that may be those of other skills."""

    @property
    def names(self) -> tuple[str, str]:
        """What other skills may call it: its name and its folder's."""
        return self.name.lower(), PurePath(self.path).parent.name.lower()


class SkillMatches(Struct, frozen=True):
    skills: list[SkillHit]
    suggestion: str | None = None
    """What to do next, when there are none."""


NO_SKILLS = SkillMatches([], "The catalog holds no skills. Add a folder of them with `mem catalog add NAME PATH`.")


class Mapping(Struct, frozen=True, kw_only=True):
    """An intent and a playbook: a row of `playbook_mappings`."""

    intent_hash: str
    path: str
    verdict: Certainty
    confidence: float
    basis: str
    use_count: int
    last_used_at: str


def with_mapping(rows: Sequence[Mapping], intent_hash: str, news: MappingData, time: str) -> list[Mapping]:
    """One intent's rows after `news`. It keeps one guess and one confirmation at most, and every rejection."""
    old = next((row for row in rows if row.path == news.path), None)
    uses, last = (old.use_count, old.last_used_at) if old else (0, "")
    if news.verdict == "used":
        return [replace(row, use_count=uses + 1, last_used_at=time) if row is old else row for row in rows]
    if news.verdict == "guess":
        if old and old.verdict != "guess":
            return list(rows)
        uses, last = uses + 1, time
    new = Mapping(
        intent_hash=intent_hash,
        path=news.path,
        verdict=news.verdict,
        confidence=news.confidence,
        basis=news.basis,
        use_count=uses,
        last_used_at=last,
    )
    # A confirmation outlasts a guess: its playbook may only be missing from the catalog for a while.
    replaced = {"guess": ("guess",), "confirmed": ("guess", "confirmed"), "rejected": ()}[news.verdict]
    return [*(row for row in rows if row is not old and row.verdict not in replaced), new]
