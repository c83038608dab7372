"""What a sentence's wording and a passage's place say about whether it states an answer. The weights are fitted."""

import math
import re

from hardwon.search.asked import Asked
from hardwon.text.sentences import Sentence
from hardwon.types.nodes import Node

SHORT = 40


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CAUSE = _words("because since so cause causes caused causing due reason why means otherwise therefore")
_CAUSE |= _words("потому поэтому причина 因 ため ので")
_FINDING = _words("root issue problem fix bug found confirmed fixed turns")
_LIMIT = _words("not never no without only cannot instead rather t")
_DUTY = _words("must should always need needs require requires want")
_NUMBERS = _words("two three four five six seven eight nine ten twelve twenty thirty forty fifty hundred twice half")
_NARRATION = re.compile(r"(?i)\W*(?:let me|let['’]s|now|i['’]ll|i will|i['’]m|i need|next|first|checking|running)\b")
_DIGIT = re.compile(r"\d")


def wording(sentence: Sentence, words: set[str], asked: Asked) -> dict[str, float]:
    text, explains = sentence.text, not _CAUSE.isdisjoint(words)
    return {
        "short": len(text) < SHORT,
        "narrates": bool(_NARRATION.match(text)) or " let me " in text,
        "asks": text.endswith(("?", "？")),
        "names code": "`" in text,
        "limits": not _LIMIT.isdisjoint(words),
        "obliges": not _DUTY.isdisjoint(words),
        "explains": explains,
        "gives the reason": asked.wants_reason and explains,
        "gives the finding": asked.wants_reason and not _FINDING.isdisjoint(words),
        "gives the number": asked.wants_number and bool(_DIGIT.search(text) or _NUMBERS & words),
        sentence.form: True,
    }


def setting(node: Node, sentences: int) -> dict[str, float]:
    """What is not cut from a turn, such as a note, stands as an opening does."""
    role, start = node.details.get("role"), node.details.get("start", 0) if node.kind == "passage" else 0
    return {
        "call": node.kind == "call",
        "case": node.kind == "case",
        "person": role in ("user", "note", "correction"),
        "relayed": role == "relayed",
        "opening": start == 0 and node.kind not in ("call", "case"),
        "depth": math.log1p(start / 900),
        "sentences": math.log1p(sentences),
    }
