"""A context as text, and cutting it to a budget of tokens."""

from msgspec.structs import replace

from hardwon.failures.fix_text import case_text, shortened
from hardwon.failures.types import Context, KnownFix
from hardwon.text.plain import CHARACTERS_PER_TOKEN, clip, count_tokens, one_line
from hardwon.types.answers import Hit

NOTHING = "Nothing is known about this."
SHORTEST_PASSAGE = 80
HEADINGS = {
    "same": "This failure was fixed before.",
    "met": "This failure was met before, but no fix for it is verified now:",
    "cases": "No verified fix for this very failure. These cases are only similar:",
    "evidence": "Said in earlier conversations, and perhaps related:",
    "references": "From the reference docs:",
    "skills": "Skills that may help:",
}


def render(context: Context) -> str:
    """Plain text for a person or an agent."""
    same = [_case(fix) for fix in context.cases if fix.signature == context.signature]
    similar = (HEADINGS["cases"], [_case(fix) for fix in context.cases if fix.signature != context.signature])
    said = (HEADINGS["evidence"], [_passage(hit) for hit in context.evidence])
    sections = (
        (HEADINGS["same" if context.tier == 1 else "met"], same),
        *((said, similar) if context.lead == "evidence" else (similar, said)),
        (HEADINGS["references"], [_passage(hit) for hit in context.references]),
        (
            HEADINGS["skills"],
            [f"{skill.name}: {clip(one_line(skill.description), 160)}\n{skill.path}" for skill in context.skills],
        ),
    )
    return "\n\n".join(block for heading, blocks in sections if blocks for block in (heading, *blocks)) or NOTHING


def fitted(found: Context, budget: int) -> Context:
    """As much as renders within `budget` tokens. The best of each kind goes in before the second of any."""
    kept = Context(found.tier, found.signature, notices=found.notices, lead=found.lead)
    offers = [
        (rank, part, item)
        for part in dict.fromkeys((found.lead, "cases", "references", "evidence", "skills"))
        for rank, item in enumerate(getattr(found, part))
    ]
    offers.sort(key=lambda offer: offer[0] and offer[0] + (offer[1] != found.lead) * len(getattr(found, found.lead)))
    for index, (_, part, item) in enumerate(offers):
        room = budget - count_tokens(render(kept))
        share = room if index == len(offers) - 1 else room * 2 // 3
        kept = _with(kept, part, item, share, budget) or _with(kept, part, item, room, budget) or kept
    if found.tier == 1 and kept.cases[:1] and kept.cases[0].id == found.cases[0].id:
        return kept
    if found.tier == 1:
        return Context(None, found.signature, notices=(f"A fix is known, but it does not fit into {budget} tokens.",))
    return replace(kept, tier=2 if kept.cases or kept.evidence or kept.skills else 3 if kept.references else None)


def _with(kept: Context, part: str, item: object, tokens: int, budget: int) -> Context | None:
    """`kept` with one more item that takes at most `tokens`, heading and source included."""
    before = count_tokens(render(kept))
    grown = replace(kept, **{part: (*getattr(kept, part), item)})
    excess = count_tokens(render(grown)) - min(before + tokens, budget)
    if excess <= 0:
        return grown
    if isinstance(item, KnownFix):
        smaller = shortened(item, count_tokens(case_text(item)) - excess - 1)
    elif isinstance(item, Hit):
        length = len(item.text) - (excess + 1) * CHARACTERS_PER_TOKEN
        smaller = replace(item, text=clip(item.text, length)) if length >= SHORTEST_PASSAGE else None
    else:
        smaller = None
    return smaller and _with(kept, part, smaller, tokens, budget)


def _case(fix: KnownFix) -> str:
    return f"{case_text(fix)}\n{_origin(fix, fix.project)}"


def _passage(hit: Hit) -> str:
    detail = hit.source.path if hit.source and hit.level == "R" else hit.time[:10]
    return f"{hit.text}\n{_origin(hit, hit.project, detail)}"


def _origin(item: KnownFix | Hit, *facts: str) -> str:
    author = item.author and f"from {one_line(item.author)}"
    return f"[{', '.join(filter(None, [item.id[:8], *facts, author]))}]"
