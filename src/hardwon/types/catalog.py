"""Skills, and what is remembered about matches."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Verdict = Literal["guess", "confirmed", "rejected"]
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


class SkillHit(Struct, frozen=True, kw_only=True):
    name: str
    path: str
    score: float
    description: str
    tokens: int
    required_by: str | None = None
    """The skill that brought this one along."""


class SkillMatches(Struct, frozen=True):
    skills: list[SkillHit]
    suggestion: str | None = None
    """What to do next, when there are none."""


class Mapping(Struct, frozen=True, kw_only=True):
    """An intent and a playbook: a row of `playbook_mappings`."""

    intent_hash: str
    path: str
    verdict: Verdict
    confidence: float = 1.0
    basis: str = ""
    """Of a guess: a hash of the catalog and the model that it rests on."""
    use_count: int = 0
    last_used_at: str = ""

    def used(self, time: str) -> "Mapping":
        """One use of it, for `with_mapping` to add."""
        return replace(self, use_count=1, last_used_at=time)


def with_mapping(rows: Sequence[Mapping], new: Mapping) -> list[Mapping]:
    """One intent's rows after `new`. It has at most one playbook that is not rejected, and no guess beats a person."""
    old = next((row for row in rows if row.path == new.path), None)
    others = [row for row in rows if row is not old]
    judged = any(row.verdict == "confirmed" for row in others) or (old is not None and old.verdict != "guess")
    if new.verdict == "guess" and judged:
        return list(rows)
    kept = [row for row in others if "rejected" in (row.verdict, new.verdict)]
    return [*kept, replace(new, use_count=new.use_count + (old.use_count if old else 0))]
