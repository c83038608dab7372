"""Picking the agent's own words about a failure out of its narration."""

import re

from hardwon.failures.abridge import cut, names_in
from hardwon.text.plain import one_line

LONGEST = 300
SHORT_MESSAGE = 200

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`*])|\n+")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
# "Now let me run the tests:", "All tests pass."
_NARRATION = re.compile(
    r"\W*(?:(?:good|great|perfect|excellent|ok|okay|done|first|then)\b\W*)*"
    r"(?:now\b|next\b|let me|let['’]s|i['’]ll|i will|i need to (?:check|look|see)|i see(?: the \w+)?\W*$"
    r"|all\b.*\bpass|.{0,30}\b(?:pass\w*|clean|green|works?)\W*$|$)",
    re.I,
)
_CAUSE = re.compile(
    r"\b(?:because|since|due to|caused?|(?:issue|problem|bug|reason|fix) (?:is|was)|needs?|requires?|expects?|missing"
    r"|no longer|so|but|is gone|instead of|removed|renamed|(?:does|did|is|was|can)(?: ?not|n['’]t))\b",
    re.I,
)


def remark(message: str, names: set[str], others: set[str]) -> str:
    """The sentences of a message that give a cause and hold one of this failure's `names`.

    `others` are those of the failures around it, which a sentence could as well be about. If there are none, a terse
    message needs only one of the two.
    """
    own, foreign = names - others, others - names
    parts = _SENTENCE_END.split(_CODE.sub("\n", message[:4000]))
    sentences = [sentence for part in parts if (sentence := one_line(part).lstrip("-* "))]
    stated = [text for text in sentences if " " in text and text[-1] != "?" and not _NARRATION.match(text)]
    terse = len(message) <= SHORT_MESSAGE and stated == sentences and not message.rstrip().endswith(":")
    enough = any if terse and not others else all
    ours = [text for text in stated if len(foreign & names_in(text)) <= len(own & names_in(text))]
    kept = [text for text in ours if enough((_CAUSE.search(text), own & names_in(text)))][:2]
    return cut(" ".join(text if text[-1] in ".!" else text.rstrip(":") + "." for text in kept), LONGEST)
