"""Picking the agent's own words about a failure out of its narration."""

import re
from collections.abc import Iterable

from hardwon.learn.cases.steps import cut, names_in
from hardwon.text import one_line

LONGEST = 400
SHORT_MESSAGE = 200

_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+(?=[A-Z`*])|\n+")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.S)
_NARRATION = re.compile(
    r"(?:\W*(?:now|next|first|then|good|great|perfect|excellent|ok|okay|done|i see)\b)*\W*"
    r"(?:let me|let['’]s|i['’]ll|i['’]m|i will|i am|i need to (?:check|look|see)|all\b.*\bpass|.{0,30}\b(?:pass\w*|clean|green)\W*$|$)",
    re.I,
)
_CAUSE = re.compile(
    r"\b(?:because|since|due to|caused?|(?:issue|problem|bug|reason|fix) (?:is|was)|needs?|requires?|expects?|missing"
    r"|no longer|instead of|removed|renamed|(?:does|did|is|was|can)(?: ?not|n['’]t))\b",
    re.I,
)


def remark(message: str, about: Iterable[str]) -> str:
    """The sentences of a message that give a cause for the texts in `about`, or all of a terse statement."""
    names = set().union(*map(names_in, about))
    sentences = [one_line(part).lstrip("-* ") for part in _SENTENCE_END.split(_CODE.sub("\n", message[:4000]))]
    stated = [sentence for sentence in sentences if len(sentence.split()) > 1 and not _NARRATION.match(sentence)]
    if len(message) > SHORT_MESSAGE or len(stated) < len([sentence for sentence in sentences if sentence]):
        stated = [
            sentence for sentence in stated if bool(_CAUSE.search(sentence)) + len(names & names_in(sentence)) > 1
        ]
    return cut(" ".join(stated[:2]), LONGEST)
