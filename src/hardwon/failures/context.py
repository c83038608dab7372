"""Failures: what fixed one before, which keep coming back, and saying whether a fix worked."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from hardwon.errors import HardwonError
from hardwon.failures.context_text import fitted
from hardwon.failures.events import FEEDBACK
from hardwon.failures.fit import fits
from hardwon.failures.fix_text import outlined
from hardwon.failures.fold import failures
from hardwon.failures.lookup import (
    DESCRIBED,
    PASTED,
    SAID,
    Question,
    closest_first,
    located,
    own_pages,
    same_failure,
    similar_failures,
)
from hardwon.failures.types import Context, Feedback, KnownFailure, KnownFix
from hardwon.redact import redact
from hardwon.signature import Signature, excerpt, sign
from hardwon.signature.status import unwrap
from hardwon.store.store import Store, healing
from hardwon.text.plain import one_line
from hardwon.types.answers import SkillHit
from hardwon.types.events import new_id, now

BUDGET = 1200
SMALLEST_BUDGET = 100
MOST_CASES = 3
MOST_HITS = 2
NEAR_PAGES = 20
EVIDENCE_FLOOR = 0.45
"""Above a query's, since nobody asked for this evidence and most errors share a word or two with some."""
LONGEST_DESCRIPTION = 3
"""In lines. More than that without a failure in it is the output of something that worked."""
ELSEWHERE = "it was for other code, or for another namespace, host or database"
SkillFinder = Callable[[Store, str, int], Sequence[SkillHit]]


@healing
def look_up(
    store: Store,
    text: str,
    *,
    skills: SkillFinder,
    command: str = "",
    exit_code: int | None = None,
    project: str | None = None,
    prefer: str | None = None,
    budget: int = BUDGET,
) -> Context:
    """What is known about a failure, given its output or a description in plain words.

    `project` is the only one to look in. Without it all are, and the one with the key `prefer` comes first.
    """
    if budget < SMALLEST_BUDGET:
        raise HardwonError(f"A budget of {budget} tokens holds no answer. Give at least {SMALLEST_BUDGET}.")
    records = store.records
    key = records.projects().find(project) if project else None
    signed = sign(text, command, exit_code, suspects=False)
    same = same_failure(records, signed.signature, key, prefer) if signed.signature and not signed.vague else []
    same = [known for fix in same if (known := _here(fix, command, text))]
    if verified := [fix for fix in same if not fix.doubt]:
        if len(verified) > 1:
            verified = closest_first(records, verified, excerpt(text, command, exit_code))
        return fitted(Context(1, signed.signature, located(records, verified[:MOST_CASES])), budget)
    question = _question(text, command, exit_code, signed)
    if question is None:
        return Context(None, signed.signature)
    question = replace(question, projects=frozenset({key}) if key else None, prefer=prefer)
    similar = _similar(store, question, signed, same, project)
    return fitted(replace(similar, skills=tuple(skills(store, question.words, MOST_HITS))), budget)


def _here(fix: KnownFix, command: str, output: str) -> KnownFix | None:
    """A fix for other code or another place is in doubt. A harmful one is not even shown."""
    if fits(fix.needs, command, output):
        return fix
    return None if fix.harm else replace(fix, doubt=fix.doubt or ELSEWHERE)


def _question(text: str, command: str, exit_code: int | None, signed: Signature) -> Question | None:
    """What to search for, unless the text shows a success or says nothing."""
    from hardwon.failures.symptoms import describe, task_words

    body, stated = unwrap(text)
    ran = bool(command) or exit_code is not None or stated is not None
    lines = body.strip().count("\n") + 1
    if signed.signature and (ran or lines > 1 or ": " in body):
        if signed.vague:
            return None
        error = re.sub(r"<\w+>", " ", signed.normalised)
        return Question(
            f"{task_words(command)} {one_line(error)[:400]}".strip(), describe(error, command), PASTED, command
        )
    if lines > LONGEST_DESCRIPTION or 0 in (exit_code, stated) or not body.strip():
        return None
    words = one_line(redact(body[:4000]))[:600]
    return Question(f"{task_words(command)} {words}".strip(), describe(words, command), DESCRIBED, command)


def _similar(store: Store, question: Question, signed: Signature, same: list[KnownFix], project: str | None) -> Context:
    from hardwon.search.query import query

    records = store.records
    ask = partial(query, store, question.words, project=project, k=MOST_HITS)
    evidence = ask(levels=("L0",), kinds=SAID, floor=EVIDENCE_FLOOR, prefer=question.prefer)
    found = similar_failures(store.indexes, records, store.embedder, question, evidence.hits)
    # A harmful step is shown for the very failure that it fixed, and never on a mere likeness.
    similar = [outlined(fix) for fix in found.fixes if fix.signature != signed.signature and not fix.harm]
    references = ask(levels=("R",))
    cases = [*same[:1], *similar][:MOST_CASES]
    pages = [] if cases else references.hits
    if question.command:
        near = ask(levels=("R",), k=NEAR_PAGES, floor=0)
        pages = [*own_pages(near.hits, question.command, question.words), *pages]
    return Context(
        2,
        signed.signature,
        cases=located(records, cases),
        evidence=tuple(evidence.hits),
        references=tuple({hit.id: hit for hit in pages}.values())[:MOST_HITS],
        notices=tuple(dict.fromkeys([*evidence.notices, *references.notices])),
        lead="evidence" if evidence.hits and not same and (found.evidence_leads or not cases) else "cases",
    )


@healing
def recurring(store: Store, *, project: str | None = None, at_least: int = 2, k: int = 10) -> list[KnownFailure]:
    """Failures seen `at_least` so many times: first those met in the most conversations."""
    records = store.records
    projects = records.projects()
    known = [
        found
        for found in failures(records, project=projects.find(project) if project else None)
        if found.seen >= at_least
    ]
    known.sort(key=lambda found: (found.conversations, found.seen, found.time, found.signature), reverse=True)
    return [
        replace(found, project=projects.name(found.project), cases=located(records, found.cases)) for found in known[:k]
    ]


def feedback(store: Store, case_id: str, *, worked: bool) -> KnownFix:
    """Record that a case's fix worked or failed, and return it with its new track record. An id's start will do."""
    from hardwon.store.nodes import find_node

    with store.writing():
        node = find_node(store, case_id)
        if node.kind != "case":
            raise HardwonError(f"{node.id[:8]} is no case (its kind is {node.kind}). `mem cases --all` lists them.")
        store.append(node.project, [FEEDBACK.draft(new_id(), Feedback(worked), node.id, (node.id,), now())])
        store.catch_up()
        fixes = same_failure(store.records, node.details["signature"], node.project, None)
        return located(store.records, [fix for fix in fixes if fix.id == node.id])[0]
