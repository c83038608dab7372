"""Failures, their fixes, and the events that record them."""

from typing import Any, Literal

from msgspec import Struct

from hardwon.types.answers import Hit, SkillHit
from hardwon.types.nodes import Source

LIKELY = 0.5
"""A fix with a lower chance is served only once another conversation has shown it too."""
STOPPED = "it has stopped working"


class Finding(Struct, frozen=True):
    """What the miner found. It becomes one log event, unless an event with its id is there already."""

    type: str
    """`failure`, `case`, `explanation` or `hint`; `data` is the struct of that name, as plain values."""
    id: str
    sources: tuple[str, ...]
    """Every turn whose text it holds, the failure's first. Erasing any of them erases it."""
    time: str
    line: int
    data: dict[str, Any]


class Step(Struct, frozen=True, omit_defaults=True):
    """A command that was run, or a file's path followed by a short diff."""

    kind: Literal["command", "edit"]
    text: str


class Symptom(Struct, frozen=True, omit_defaults=True):
    """How a failure showed. The excerpt is enough to sign it again when the signer's version changes."""

    command: str
    error: str
    """The lines that explain it, as printed."""
    excerpt: str
    signature: str
    signer: int
    exit_code: int | None = None


class Failure(Struct, frozen=True, omit_defaults=True):
    """One occurrence of a failure."""

    symptom: Symptom
    tried: tuple[Step, ...] = ()
    """What was changed in vain since the same failure last showed in this transcript."""
    refutes: tuple[str, ...] = ()
    """Cases that took this failure for fixed, when another error had only hidden it."""
    line: int = 0


class Case(Struct, frozen=True, omit_defaults=True):
    """A failure, the steps after which it was gone, and the command that showed that."""

    symptom: Symptom
    steps: tuple[Step, ...]
    check: str
    """Empty for a remedy after which the failed work was not run again. It has not `passed`."""
    passed: bool = True
    """False when the check got past this failure and then stopped at another."""
    doubt: str = ""
    """Why the steps may not be what fixed it. Such a case is only ever offered as similar."""
    diagnosis: str = ""
    """What the agent said about the failure before the check."""
    chance: float = 1.0
    """The fitted chance that the steps are the real fix."""
    reusable: bool | None = None
    """Whether the fix is likely to be needed again. Release 0.1 did not say."""
    wrong: str = ""
    """If the one step is the failed command put right: the part of the failed command that it replaces."""
    difference: tuple[str, ...] = ()
    """The words that such a correction adds, each after `+`, and drops, each after `-`."""
    seconds: int = 0
    """From the failure to the check."""
    line: int = 0
    """Of the failure. Ingest fills it in, and `agent` too."""
    agent: str = ""


class Explanation(Struct, frozen=True):
    """What the agent said right after a case's check."""

    case: str
    text: str


class HintGiven(Struct, frozen=True):
    """hardwon told the agent of a fix, through a hook or because it asked."""

    case: str
    """The start of its id."""
    line: int


class Feedback(Struct, frozen=True):
    """Someone tried the case that the event is about."""

    worked: bool


class KnownFix(Struct, frozen=True, kw_only=True):
    """One way in which a failure was fixed, with its track record. Its id is that of its first case."""

    id: str
    signature: str
    error: str
    command: str
    steps: tuple[Step, ...]
    check: str
    passed: bool = True
    explanation: str = ""
    worked: int = 1
    failed: int = 0
    time: str = ""
    """When it last worked."""
    doubt: str = ""
    """Why it is not served as a known fix; empty if it is."""
    wrong: str = ""
    """Set if the one step is a command to run instead of this one."""
    reusable: bool = True
    harm: str = ""
    """What harm a step does, if any. Such a fix is only ever shown with a warning."""
    needs: str = ""
    """Where it applies, as `fit.fits` reads it."""
    project: str = ""
    author: str = ""
    """Who contributed it to a shared memory; empty for one's own."""
    source: Source | None = None
    repeats: tuple[str, ...] = ()
    """The ids of its other cases: later ones in which it worked again, and lesser ones of the same occurrences."""


class Cure(Struct, frozen=True):
    """One case, ready to be counted."""

    fix: KnownFix
    essence: tuple[str, ...]
    """What it has in common with other cases of the same fix."""
    likely: bool
    meaning: str
    """The case as a person would put it."""
    agent: str
    seconds: int


class Sighting(Struct, frozen=True, omit_defaults=True):
    """One occurrence of a failure, signed by today's signer, with what came of it."""

    turn: str
    transcript: str
    time: str
    signature: str
    error: str
    command: str
    tried: tuple[str, ...] = ()
    """The essence of what had been changed in vain."""
    hinted: tuple[str, ...] = ()
    """The starts of the ids of the cases that the agent was then told."""
    cures: tuple[Cure, ...] = ()


class KnownFailure(Struct, frozen=True, kw_only=True):
    """All occurrences of one signature in a project."""

    signature: str
    error: str
    command: str
    seen: int
    conversations: int
    time: str
    """When it last showed."""
    project: str = ""
    cases: tuple[KnownFix, ...] = ()
    """The best first."""
    seconds: int = 0
    """Spent between its occurrences and their checks."""
    hints: int = 0
    """How often an agent was told a fix for it, ..."""
    taken: int = 0
    """... took that fix, ..."""
    helped: int = 0
    """... and the check then passed."""


class Context(Struct, frozen=True):
    """What is known about a failure. Tier 1 is the same failure, 2 what is similar, 3 reference docs alone."""

    tier: Literal[1, 2, 3] | None
    signature: str | None
    cases: tuple[KnownFix, ...] = ()
    evidence: tuple[Hit, ...] = ()
    references: tuple[Hit, ...] = ()
    skills: tuple[SkillHit, ...] = ()
    notices: tuple[str, ...] = ()
    lead: Literal["cases", "evidence"] = "cases"
    """Which of the two holds the best thing known."""
