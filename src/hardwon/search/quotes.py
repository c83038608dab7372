"""The sentences of a hit that answer, verbatim and in their own order."""

import re
from collections.abc import Sequence

from hardwon.search.asked import Asked
from hardwon.search.sentence_scores import Line
from hardwon.text.plain import clip

LONGEST_QUOTE = 400
GAP = " … "
WORTH_ADDING = 0.12
"""The share of the leading sentence's odds that another needs."""
_SHORTEST_SEQUEL = 120
_OVERHEAD = 40
"""Counted with each sentence's length, so that fragments do not crowd out a statement."""


def quoted_lines(lines: Sequence[Line], lead: Line) -> list[Line]:
    """`lead`, the rest of its evidence, and then the sentences with the best odds for their length."""
    chosen, room = [lead], LONGEST_QUOTE - len(lead.sentence.text)

    def rank(line: Line) -> tuple[bool, float]:
        belongs = lead.evidence is not None and line.evidence is lead.evidence
        return not belongs, -line.odds / (len(line.sentence.text) + _OVERHEAD)

    for line in sorted(lines, key=rank):
        length = len(line.sentence.text) + len(GAP)
        if line is not lead and length <= room and (not rank(line)[0] or line.odds >= WORTH_ADDING * lead.odds):
            chosen.append(line)
            room -= length
    return sorted(chosen, key=lambda line: line.sentence.start)


def joined(text: str, lines: Sequence[Line], asked: Asked) -> str:
    """`lines` are sentences of `text`."""
    quote, end = "", None
    for sentence in (line.sentence for line in lines):
        between = "" if end is None else text[end : sentence.start]
        quote += GAP if re.search(r"[^\W\d]", between) else "\n" if "\n" in between else between[:1]
        quote, end = quote + sentence.text, sentence.end
    return quote if len(quote) <= LONGEST_QUOTE else _best_part(quote, asked)


def sequel(around: str, lines: Sequence[Line], quoted: Sequence[Line], quote: str, asked: Asked) -> str:
    """What follows in `around`, if the quote ends its passage with a question, or without the reason or number."""
    last, room = quoted[-1], LONGEST_QUOTE - len(quote) - 1
    is_open = last.signals["asks"] or not gives_what_is_asked(quoted, asked)
    if not (is_open and last is lines[-1] and room >= _SHORTEST_SEQUEL):
        return ""
    following = re.sub(r"\n+", "\n", around.partition(last.sentence.text)[2].strip())
    return f"\n{clip(following, room)}" if following else ""


def gives_what_is_asked(lines: Sequence[Line], asked: Asked) -> bool:
    wanted = {"gives the reason": asked.wants_reason, "gives the number": asked.wants_number}
    return all(any(line.signals[name] for line in lines) for name in wanted if wanted[name])


def _best_part(text: str, asked: Asked) -> str:
    """Of one very long sentence or block of code, the earliest part that holds the most of the query."""
    step = LONGEST_QUOTE // 4
    starts = [0, *(text.find(" ", at, at + 20) + 1 or at for at in range(step, len(text) - 2 * step, step))]
    parts = [clip(f"{'…' if start else ''}{text[start:]}", LONGEST_QUOTE) for start in starts]
    return max(parts, key=lambda part: asked.coverage(asked.held_by(part)))
