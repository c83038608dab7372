"""Which standing query a sentence answers."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hardwon.gate.cues import find_cues
from hardwon.gate.rules import rule_cues
from hardwon.text.words import terms
from hardwon.types.gating import BUILT_IN, StandingQuery

BUILT_IN_IDS = frozenset(query.id for query in BUILT_IN)
RULING = frozenset({"duty", "should", "forbids", "prefers", "absolute", "learns"})
WISH = re.compile(r"(?i)\bi(?:['’]d)? (?:want|like|need|have)\b")
"""In "I want a button" it is a wish for today."""
COMMAND = re.compile(r"`(?:\w+=\S* )*[a-z.][\w./-]* (?:--?)?[a-z.][^`=(]*(?:=\S+)?`|`[A-Z][A-Z_]+=\S+`")
"""Inline code that reads like `make test` or `DEBUG=1`, not like `x = 1`."""
ROUTINE = re.compile(
    r"(?i)we [a-z]+(?<!ed) (?:\w+ ){0,3}(?:with|via|using|by running) `"
    r"|to \w[^,`]{2,40}, run `|run `[^`]+` before \w+ing"
)
"""How a person tells of a recurring job: "We deploy with `make deploy`", "Run `make check` before pushing"."""
SHELL_BLOCK = re.compile(r"```(?:(?:ba|z)?sh|shell|console|powershell)\n")
ASKING = terms(
    "know learn learned learnt find found decide say said tell happen thing anything something project repo codebase "
    "work follow exist apply relevant related regarding important remember note keep track matter"
)
"""Terms that questions are made of, whatever they ask about."""


def built_in_standing(text: str, cues: set[str], *, by_person: bool) -> str:
    """The built-in query that fits best. Only a person's own words can be a convention."""
    if by_person and ROUTINE.match(text):
        return "procedures"
    if by_person and is_rule(text, cues):
        return "conventions"
    if "how" in cues and cues.isdisjoint(("fault", "announces", "cause", "changed")) and COMMAND.search(text):
        return "procedures"
    if "decided" in cues or "fix" in cues:
        return "decisions"
    if "cause" in cues or "obstacle" in cues or ("fault" in cues and "because" in cues):
        return "root-causes"
    if SHELL_BLOCK.search(text) and "fault" not in cues:
        return "procedures"
    if not cues.isdisjoint(
        ("changed", "cites", "learns", "meant", "purpose", "should", "prefers", "asks", "announces")
    ):
        return "decisions"
    surprising = "fault" in cues or (not by_person and not cues.isdisjoint(("negates", "limit", "because")))
    return "root-causes" if surprising else "decisions"


def is_rule(text: str, cues: set[str]) -> bool:
    """Whether a person's sentence says how things are to be, as opposed to asking for one task."""
    if "decided" in cues and cues.isdisjoint(("absolute", "learns", "forbids")):
        return False
    if "lasting" in cues or "withdraws" in cues:
        return True
    if not cues.isdisjoint(("guess", "cause", "occasion")) or text.endswith(("?", "？")):
        return False
    return "forbids" in cues or (bool(RULING & cues) and "asks" not in cues and not WISH.search(text))


def answers(query: StandingQuery, sentence: frozenset[str], around: frozenset[str]) -> list[str]:
    """The terms by which a sentence answers a user's own query; none if it does not.

    One term is enough if it is the query's name or one of several alternatives ("Redis or Memcached").
    Otherwise a second must stand in the sentence or in those `around` it.
    """
    wanted, enough = _wanted(query)
    found = sentence & wanted
    if found & enough or (found and len(wanted & (sentence | around)) >= 2):
        return sorted(found)
    return []


@lru_cache(maxsize=256)
def _wanted(query: StandingQuery) -> tuple[frozenset[str], frozenset[str]]:
    asked, name = terms(query.question) - ASKING, terms(query.id) - ASKING
    if len(asked) <= 1:
        return asked | name, asked or name
    listed = " ".join(" ".join(pair) for pair in re.findall(r"(\w+)(?:, or|,| or) (?=(\w+))", query.question))
    return asked | name, (terms(listed) - ASKING) | (name if len(name) == 1 else frozenset())


def classify_note(text: str, queries: Sequence[StandingQuery]) -> str:
    """The standing query under which a person's note is filed: their own if one matches, else a built-in one."""
    about = terms(text)
    for query in queries:
        if query.id not in BUILT_IN_IDS and answers(query, about, about):
            return query.id
    return built_in_standing(text, find_cues(text) | rule_cues(text), by_person=True)
