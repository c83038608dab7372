"""Which statements a later one contradicts.

Hiding a rule that still holds is worse than showing two that disagree, so each test here asks for much.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from hardwon.brief.statements import Statement
from hardwon.gate.rules import withdraws
from hardwon.text.words import terms

MAX_RULE = 300
"""Longer statements say several things, and one contradiction does not void them."""
RECENT = 12
"""A statement is compared with this many others for each of its terms, which keeps the whole linear."""
JUST_NOW = 5
"""Minutes."""

PRESCRIBES = re.compile(r"\b(?:use|using|should|must|always|never|switch\w*|instead of|replac\w+|default|decided)\b")
CHANGE = re.compile(
    r"\b(?:now|instead|any ?more|no longer|going forward|switch\w*|changed?|stop|replac\w+|rather than|actually)\b"
    r"|今後|これから|以后|从现在"
)
CLAUSE = r"(?:(?! (?:but|and|because|since|so|use|always|just|unless|except)\b)(?:[^,;:.!?()—]|[.:](?=\w)))+"
NAME = r"(?:the |a |an )?[`\"']?[\w@][\w.+/@-]*"
DENIED = re.compile(rf"\b(?:never|don't|do not|must not|mustn't|should not|shouldn't|no longer|stop|avoid) ({CLAUSE})")
REPLACED = re.compile(
    rf"(?:instead of|rather than|,? and not|, not|no more|(?:stop|stopped|no longer) us(?:e|ing)|dropped)"
    rf" (?:using |with )?(?!\w+ing )({NAME})"
    rf"|(?:switch|mov|migrat|chang)\w* (?:\w+ ){{0,3}}?from ({NAME})(?= to )"
    rf"|replac\w+ ({NAME})(?= (?:with|by) )"
    rf"|prefer {NAME} over ({NAME})"
    r"|\b(\w+?)(?:ではなく|の代わりに)|(?:而不是|不要?再?使?用|别再?用)\s?([\w.-]+?)(?= |了|[^\w.-]|$)"
    r"|\b(?:(?:an)?statt|en (?:lugar|vez) de|au lieu de|вместо) ([\w.+-]+)"
)
REPLACING = re.compile(r"instead|rather| not |no more|stop|no longer|dropped| from |replac| over |statt| de |[^ -~]")
"""A quick test that spares most statements the slow one."""
CHOSEN = re.compile(
    rf"\b(?:us(?:e|es|ing)|prefers?|with|via|(?:switch|stick|mov|migrat)\w* to|from {NAME} to|run) ({NAME})"
    r"|\b(\w+?)を使|(?:使用|用|\b(?:usa|utilise|nutze|verwende|используй) )\s?([a-z]+)"
)
SCOPE = re.compile(rf"\b(?:in|for|under|inside) ({NAME})|\bon ((?![a-z]+days?\b){NAME})")
FILLING = terms(
    "always forward future remember rule convention sure switch switched change decided replace prefer stick"
)
TAKING_BACK = terms(
    "forget ignore disregard drop scrap scratch cancel take back said told earlier previous old last rule convention "
    "instruction applies holds void withdrawn wait sorry vergiss ich über gesagt habe die das den regel gilt "
    "nicht mehr olvida lo que dije sobre la el los las regla ya se aplica oublie ce j'ai dit sur le les règle "
    "забудь что я говорил про о правило"
)
"""The words of a withdrawal that do not say which rule it means."""
VALUE = re.compile(r"(?:\b(?:is|are|be|under|below|over|above|than|most|least|within|after)|[=:]) \d+(?![\d.]*\.\d+\.)")
"""In "must be 30 seconds" the number is a value. In "keep port 80 open" it is a name, and another may be open too."""
RIVALS = [
    terms(family)
    for family in (
        "tabs spaces",
        "npm pnpm yarn bun",
        "pip uv poetry pipenv conda",
        "camelcase snake kebab pascalcase",
    )
]
"""Words of which a rule can only mean one. Other swaps count when the later statement says that something changed."""


class Claim(Struct, frozen=True):
    """What a statement is for and against, as terms."""

    statement: Statement
    affirmed: frozenset[str]
    denied: tuple[frozenset[str], ...]
    """The terms of each forbidding clause: "never push to main"."""
    chosen: frozenset[str]
    replaced: frozenset[str]
    """What it turns away from by name: "pnpm, not npm"."""
    change: bool

    @property
    def about(self) -> frozenset[str]:
        return self.affirmed.union(self.replaced, *self.denied)


def find_superseded(statements: Sequence[Statement]) -> tuple[dict[str, str], set[str]]:
    """Among statements in order of time: each contradicted one's id with that of the first to contradict it; and the
    ids of what an agent said against a person's standing rule, which replaces nothing and belongs in no memory.
    """
    superseded: dict[str, str] = {}
    overruled: set[str] = set()
    # People's rules have their own index, so that no amount of agent talk pushes them out of reach.
    recent: dict[tuple[bool, str], deque[Claim]] = defaultdict(lambda: deque(maxlen=RECENT))
    repeats: dict[str, list[str]] = {}
    live: dict[tuple[object, ...], Claim] = {}
    rules_so_far: list[Statement] = []
    for statement in statements:
        if statement.use == "withdrawal":
            withdrawn = _withdrawn(statement, [rule for rule in rules_so_far if rule.id not in superseded])
            superseded.update(dict.fromkeys(withdrawn, statement.id))
            continue
        rules_so_far += [statement] * statement.by_person
        if not (claim := _claim(statement)):
            continue
        rules = () if statement.by_person else (rule for term in claim.chosen for rule in recent.get((True, term), ()))
        if any(rule.statement.id not in superseded and _replaces(rule, claim) for rule in rules):
            overruled.add(statement.id)
            continue
        about = claim.about
        for earlier in _candidates(recent, claim, about):
            known = earlier.statement.id
            if known not in superseded and _may_replace(claim, earlier) and _contradicts(claim, earlier):
                superseded.update(dict.fromkeys(repeats[known], statement.id))
        key = (statement.text, statement.role, statement.pinned, statement.author)
        if (same := live.get(key)) and same.statement.id not in superseded:
            repeats[same.statement.id].append(statement.id)
            continue
        live[key], repeats[statement.id] = claim, [statement.id]
        for term in about:
            recent[statement.by_person, term].append(claim)
    return superseded, overruled


def _withdrawn(withdrawal: Statement, earlier: Sequence[Statement]) -> list[str]:
    """The person's own rules on the subject that it names. Without one, it means the rule that they have just set."""
    own = [rule for rule in earlier if rule.author == withdrawal.author and not rule.pinned]
    clause = next((part for part in re.split(r"[,;:] ", withdrawal.text) if withdraws(part)), withdrawal.text)
    if subject := terms(clause) - TAKING_BACK:
        shared = {rule.id: len(subject & terms(rule.text)) for rule in own}
        most = max(shared.values(), default=0)
        return [id_ for id_, count in shared.items() if count == most and count * 2 > len(subject)]
    just_said = [rule for rule in own if rule.conversation == withdrawal.conversation and rule.use == "rule"]
    return [rule.id for rule in just_said[-1:] if _minutes(withdrawal.time) - _minutes(rule.time) <= JUST_NOW]


def _minutes(time: str) -> float:
    try:
        return datetime.fromisoformat(time[:19]).replace(tzinfo=UTC).timestamp() / 60
    except ValueError:
        return 0.0


def _candidates(recent: dict[tuple[bool, str], deque[Claim]], claim: Claim, about: frozenset[str]) -> list[Claim]:
    found = {}
    if not (claim.statement.by_person or claim.change or claim.denied or claim.replaced):
        return []
    for by_person in (True, False) if claim.statement.by_person else (False,):
        known = sorted((len(recent[by_person, term]), term) for term in about if (by_person, term) in recent)
        for term in {term for _, term in known[:2]} | claim.replaced:
            found.update((earlier.statement.id, earlier) for earlier in recent.get((by_person, term), ()))
    return list(found.values())


def _claim(statement: Statement) -> Claim | None:
    if len(statement.text) > MAX_RULE or statement.text.endswith("?"):
        return None
    # An agent's account of a failure is history. Only what it prescribes can go out of date.
    if statement.standing == "root-causes" and not statement.by_person:
        return None
    text = statement.text.lower().replace("’", "'")
    if not (statement.by_person or PRESCRIBES.search(text)):
        return None
    replaced = _named(REPLACED, text) if REPLACING.search(text) else frozenset()
    denied = tuple(clause for found in DENIED.findall(text) if (clause := terms(found) - FILLING))
    rest = DENIED.sub(" ", text) if denied else text
    affirmed = terms(rest) - FILLING - replaced
    return Claim(statement, affirmed, denied, _named(CHOSEN, rest) & affirmed, replaced, bool(CHANGE.search(text)))


def _named(pattern: re.Pattern[str], text: str) -> frozenset[str]:
    found = pattern.findall(text)
    return terms(" ".join(name for groups in found for name in groups)) if found else frozenset()


def _may_replace(later: Claim, earlier: Claim) -> bool:
    new, old = later.statement, earlier.statement
    if new.time == old.time and new.role == old.role and new.role not in ("note", "correction"):
        return False  # parts of one message
    if new.author not in ("", old.author) and (old.by_person or not old.author):
        return False  # both are told, each with its name
    if old.use == "rule" and not (new.curated or new.use == "rule" or later.change or later.replaced):
        return False  # an order for one task is an exception to a lasting rule
    if old.pinned:
        return new.curated
    return new.curated or later.change if old.curated else True


def _contradicts(later: Claim, earlier: Claim) -> bool:
    is_firm = later.change or later.statement.use in ("rule", "note")
    return (
        _replaces(later, earlier)
        or (is_firm and (_forbids(later, earlier, later.change) or _forbids(earlier, later, later.change)))
        or (later.change and _replaces(earlier, later))
        or _swaps(later, earlier)
    )


def _replaces(one: Claim, other: Claim) -> bool:
    """ "Use pnpm, not npm, to install" against "Use npm to install": the same job, with what `one` turns away from."""
    dropped = one.replaced & other.affirmed
    if not dropped or one.replaced & other.replaced:
        return False
    if not dropped & other.chosen and (one.chosen & other.chosen or not other.statement.by_person):
        return False
    job, its_job = one.affirmed - one.chosen, other.affirmed - dropped
    if len(one.affirmed) == 1 or not job:  # "Switch from npm to pnpm" names no job, so it means every one
        return bool(dropped & other.chosen) and not one.affirmed & other.affirmed
    return len(job & its_job) * 2 > min(len(job), len(its_job))


def _forbids(one: Claim, other: Claim, change: bool) -> bool:
    """ "Don't squash commits" against "Squash commits". A narrower ban is an exception, and both hold."""
    needed = 0.5 if change else 0.75
    return any(clause <= other.affirmed and len(clause) >= needed * len(other.affirmed) for clause in one.denied)


def _swaps(later: Claim, earlier: Claim) -> bool:
    """ "The timeout is 60 seconds" against "The timeout is 30 seconds": the same words but for one value."""
    if abs(len(later.affirmed) - len(earlier.affirmed)) > 1:
        return False
    frame = later.affirmed & earlier.affirmed
    new, old = later.affirmed - frame, earlier.affirmed - frame
    if not (frame and 0 < len(new) <= 2 and 0 < len(old) <= 2):
        return False
    if all(term[0].isdigit() for term in new | old):
        values = all(VALUE.search(claim.statement.text) for claim in (later, earlier))
        return (values and (later.change or len(frame) >= 2)) or (later.change and bool(later.chosen & earlier.chosen))
    if any(new & family and old & family and len((new | old) - family) <= 1 for family in RIVALS):
        return _same_place(later, earlier, new | old)
    chosen = bool(new & later.chosen and old & earlier.chosen) and len(new) == len(old) == 1
    return chosen and later.change and len(frame) >= 2 and _same_place(later, earlier, new | old)


def _same_place(later: Claim, earlier: Claim, swapped: frozenset[str]) -> bool:
    """ "Use tabs in Go" and "Use tabs in Makefiles" differ in where they apply, not in what they ask."""
    scopes = (_named(SCOPE, claim.statement.text.lower()) for claim in (later, earlier))
    return not any(scope & swapped for scope in scopes)
