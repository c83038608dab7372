"""An answer in short: each hit's quote, then its date and source."""

from hardwon.text.plain import clip, one_line
from hardwon.types.answers import Answer, Hit

NOTHING, CLOSEST = "Nothing known.", "No answer found. Closest:"
DOUBTED_HITS, DOUBTED_QUOTE = 3, 200
"""What probably is no answer gets little room."""
_SPEAKERS = {"user": "said by the user", "note": "noted by the user", "correction": "corrected by the user"}


def answer_text(answer: Answer) -> str:
    """For an agent, which gets a hit's surroundings by its id."""
    blocks = [f"{quote}\n[{' · '.join(facts(hit) + _page(hit))}]" for hit, quote in quoted(answer)]
    return "\n\n".join(filter(None, [opening(answer), *blocks, *nowhere(answer), *answer.notices]))


def opening(answer: Answer) -> str:
    return "" if answer.confident else CLOSEST if answer.hits else NOTHING


def nowhere(answer: Answer) -> list[str]:
    return [f'"{name}" occurs nowhere in what was searched.' for name in answer.unknown]


def quoted(answer: Answer) -> list[tuple[Hit, str]]:
    """The hits to show, each with its words."""
    if answer.confident:
        return [(hit, hit.details["quote"]) for hit in answer.hits]
    return [(hit, clip(one_line(hit.details["quote"]), DOUBTED_QUOTE)) for hit in answer.hits[:DOUBTED_HITS]]


def facts(hit: Hit) -> list[str]:
    details = hit.details
    role, later = details.get("role", ""), details.get("superseded_by")
    known = [hit.time[:10], hit.project, _SPEAKERS.get(role, role), hit.author and f"by {hit.author}"]
    known += [details.get("pinned") and "pinned", details.get("taken_back") and "taken back"]
    known += [later and f"replaced by {later[:8]}"]
    return [*filter(None, known), f"{hit.level} {hit.kind} {hit.id[:8]}"]


def _page(hit: Hit) -> list[str]:
    return [f"{hit.source.path}:{hit.source.line}"] if hit.level == "R" and hit.source else []
