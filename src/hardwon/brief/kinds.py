"""The kinds of sentence that may be a line of the brief without being a plain rule.

A score alone lets in tasks, examples, definitions and remarks on one change: they are worded much like what lasts.
"""

import re
from typing import Literal

from hardwon.brief.score import is_whole, stands_alone
from hardwon.gate.cues import without_narration
from hardwon.gate.features import Reading

Fit = Literal["line", "recurring", "memory"]

LEAST_WORTH, HIGH_WORTH = 0.22, 0.37
"""For a sentence whose form says that it lasts, and for one that only has a cue of it."""
SETTLING = frozenset({"learns", "meant", "absolute", "forbids", "cause", "obstacle"})
CITES_RULE = re.compile(
    r"""\bper\ (?:the\ |your\ |our\ |this\ )?
        (?:(?:[\w'’-]+\ ){0,2}(?:workflow|rules?|conventions?|polic|prefer|instruction) | \W{0,2}[\w/.-]+\.md\b)
      | (?:\b(?:repo|project)(?:['’]s)?\ (?:instructions|rules|workflow|policy) | \.md\W?)\ (?:require|forbid|mandate)
      | \b(?:required|mandatory)\ (?:by|for|in)\ (?:this|the)\ (?:repo|project)
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""An agent says which rule of the project it follows. The rule outlasts the step that it is taking."""
CONSTRAINT = re.compile(r"(?i)\b(?:must(?! have)|requires|(?:is|are) (?:required|mandatory))\b")
QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
OF_ITS_TALK = re.compile(r"^\W*(?:If|Since|Once|After|Then)\b|\b[Nn]ow\b|^\W*[A-Z]\d\b|\w\.\w+:\d")
"""It hangs on the state of the conversation, an item of its list, or a line number."""
OF_ONE_CHANGE = re.compile(r"(?i)\b(?:i|my|me|was|were|had|existing|new)\b|#\d")
RESTRICTS = re.compile(
    r"(?i)\w\W* (?<!\bi )(?<!we )(?<!you )(?:should|must)(?:n['’]t| not| only| have no)"
    r"|^\W*(?:only|every\w*|all|no) .*\b(?:should|must) |\buse only\b|\bi prefer\b"
)
"""It narrows what may be built, where "the page should show …" asks for one thing to be built."""
STEPS = re.compile(r"(?i)\b(?:then|first|now|you are|you're|i meant)\b")
"""It steers the task at hand."""


def fit_for(reading: Reading, worth: float) -> Fit:
    """A `recurring` sentence is a line only if another conversation says it too."""
    if worth < LEAST_WORTH:
        return "memory"
    return _of_a_person(reading, worth) if "person" in reading.features else _of_an_agent(reading, worth)


def _of_a_person(reading: Reading, worth: float) -> Fit:
    text, cues = reading.sentence.text, reading.cues
    # A bare "don't" is nearly always about the change at hand.
    forbids = "forbids" in cues and ("process" in cues or "because" in cues or " as it " in text)
    settles = worth >= HIGH_WORTH and not cues.isdisjoint(("decided", "meant"))
    lasts = (forbids or settles or RESTRICTS.search(text)) and not STEPS.search(text)
    return "line" if lasts and stands_alone(reading) else "memory"


def _of_an_agent(reading: Reading, worth: float) -> Fit:
    claim, cues = without_narration(reading.sentence.text), reading.cues
    if OF_ITS_TALK.search(claim):
        return "memory"
    of_work = "process" in cues and is_whole(reading) and cues.isdisjoint(("guess", "offers"))
    if CITES_RULE.search(claim) and (of_work or stands_alone(reading)):
        return "line"
    if OF_ONE_CHANGE.search(claim) or not stands_alone(reading):
        return "memory"
    binds = CONSTRAINT.search(QUOTED.sub("", claim)) and ("process" in cues or "code" in reading.features)
    if binds or (worth >= HIGH_WORTH and not cues.isdisjoint(SETTLING)):
        return "line"
    return "recurring" if "process" in cues or "obstacle" in cues or "command" in reading.features else "memory"
