"""Answering a question: the gated loop over retrieved passages, with the exit gate on."""

import re
from collections.abc import Sequence

from msgspec import Struct

from hardwon.errors import Unavailable
from hardwon.gate.llm.loop import REPLY_FACTOR, Loop
from hardwon.gate.llm.prompts import answer_prompt
from hardwon.gate.llm.replies import prose
from hardwon.gate.llm.usage import llm_settings, metered
from hardwon.gate.llm.windows import Piece, Span, pack
from hardwon.gate.llm.withheld import is_withheld
from hardwon.redact import redact
from hardwon.search.query import query
from hardwon.store.store import Store
from hardwon.types.answers import Hit
from hardwon.types.nodes import Source

PASSAGES = 30
SHOWN = 3
"""Passages that stand in for an answer when no model gives one."""
CITATION = re.compile(r" ?(?<!\w)\[(\d{1,3})\]")
"""Not `items[0]`."""


class Citation(Struct, frozen=True):
    """Words that really occur in the node `id`. The answer cites them as `[number]`."""

    number: int
    id: str
    quote: str
    project: str
    time: str
    source: Source | None


class Asked(Struct, frozen=True):
    answer: str | None
    """None if nothing is known, or if no model answered; then the citations are the best evidence."""
    citations: list[Citation]
    notices: list[str]


def ask(store: Store, question: str, project: str | None = None) -> Asked:
    # L1 and L2 only repeat evidence, and have no line to cite.
    found = query(store, question, project=project, levels=("L0", "T"), k=PASSAGES)
    hits, llm = found.hits, llm_settings(store)
    if not llm.configured:
        cause = f"No model is configured (llm.agent, or llm.url and llm.model, in {store.config.path})"
    else:
        projects = store.records.projects()
        withheld = {name for name in {hit.project for hit in hits} if name and is_withheld(store, projects.find(name))}
        notices = [f"{name} was left out: `exclude` names some of its history." for name in sorted(withheld)]
        sendable = [hit for hit in hits if hit.project not in withheld]
        try:
            with metered(store, llm) as meter:
                return _answer(meter.loop, redact(question), sendable, [*found.notices, *notices])
        except Unavailable as error:
            cause = str(error)
    best = _cite(hits, [Span(hit.id, 0, len(hit.text)) for hit in hits[:SHOWN]])
    return Asked(None, best, [*found.notices, f"{cause}. Only a search was run."])


def _answer(loop: Loop, question: str, hits: Sequence[Hit], notices: list[str]) -> Asked:
    memory, spans = "", []
    for window in pack((Piece(hit.id, hit.time[:10] or "undated", hit.text) for hit in hits), loop.llm.step_tokens):
        step = loop.step(question, window, memory)
        memory, spans = step.memory, [*spans, *step.spans]
        if step.end and spans:
            break
    if unread := loop.usage.malformed + loop.usage.unquoted:
        notice = f"{unread} of the {loop.usage.calls} replies of {loop.llm.name} did not parse or quoted nothing real"
        if not spans:
            raise Unavailable(notice)
        notices = [*notices, f"{notice}, so the answer may lack something."]
    if not spans:
        return Asked(None, [], notices)
    citations = _cite(hits, spans)
    prompt = answer_prompt(question, memory, (f"{each.time[:10]} {each.quote}".strip() for each in citations))
    # A model that was trained only as a gate cannot write an answer. Its memory is the next best.
    text = prose(loop.call(prompt, loop.llm.memory_tokens * REPLY_FACTOR).text) or memory
    text = CITATION.sub(lambda found: found[0] if 1 <= int(found[1]) <= len(citations) else "", text)
    return Asked(text, citations, notices)


def _cite(hits: Sequence[Hit], spans: Sequence[Span]) -> list[Citation]:
    """The same words in a piece of evidence and in the archive's passage are cited once."""
    by_id, quoted = {hit.id: hit for hit in hits}, {}
    for span in spans:
        quoted.setdefault(by_id[span.id].text[span.start : span.end], by_id[span.id])
    return [
        Citation(number, hit.id, quote, hit.project, hit.time, hit.source)
        for number, (quote, hit) in enumerate(quoted.items(), 1)
    ]
