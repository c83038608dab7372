"""The query optimiser: what kind of text a query is, and so how to search for it. It touches no index."""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from hardwon.search.periods import Period, find_period
from hardwon.text.plain import one_line
from hardwon.text.tokens import content_tokens, is_cjk, tokens

MOST_TERMS = 64
LONGEST_QUESTION = 600
_QUOTED = r'"([^"\n]{2,200})"|“([^”\n]{2,200})”|`([^`\n]{2,200})`'
_ASKS = r"(?i)^\W*(?:who|what|when|where|which|why|how|did|do|does|is|are|was|were|can|should)\s|[?？]\s*$"
_FAILS = r"\w(?:Error|Exception)\b|(?im:\b(?:error|fatal|panic|warning)(?:\[\w+\])?[:!]|^traceback)|\bE[A-Z]{4,}\b:"
_NAME = r"[a-z][A-Z]|\w[_.]\w|::|^--?\w|^\$\w|^[A-Z]{1,5}-?\d{2,}$|^(?=.*\d)[0-9a-f]{7,40}$"
_WORD = r"(?a)(?:[~.]{0,2}/|\.)?[\w$-][\w./:\\-]*\w"
_NO_NAME = r"(?i)[\d.:/-]+[a-z]{0,3}|[a-z](?:\.[a-z])+"
"""Such as `1.5s` and `e.g`."""
_PATH = r"\w[/\\]|[/\\]\w|\w\.[a-z]{1,4}$"
EDITING = frozenset(tokens("change changed changes edit edited touch touched modify modified wrote history worked"))
DOING = frozenset(
    tokens(
        "do did done doing work worked working happen happened changed get got go going went new last latest leave left"
        " off talk talked discuss discussed ship shipped accomplish accomplished finish finished summarise summarize"
        " summary recap show tell list everything anything far делали сделали 做"
    )
)
"""With function words and dates, all that there is in a question for the timeline."""


class Plan(Struct, frozen=True):
    strategy: str
    lexical: float
    """The lexical engine's share of the score, where both run."""
    calls: float
    """What a command and its output count, beside what someone said."""


PLANS = {
    "phrase": Plan("lexical", 0.8, 1.0),  # "connection reset by peer"
    "path": Plan("lexical", 0.8, 0.7),  # src/billing/invoice.py
    "identifier": Plan("lexical", 0.8, 0.7),  # getUserById, MAX_RETRIES, --force-with-lease, TS2345
    "error": Plan("hybrid", 0.7, 1.0),  # KeyError: 'region'
    "question": Plan("hybrid", 0.55, 0.5),  # why did we drop Redis?
    "words": Plan("hybrid", 0.55, 0.7),  # release branch naming
}


class Route(Struct, frozen=True):
    kind: str
    plan: Plan
    terms: tuple[str, ...]
    """For the lexical engine."""
    meaning: str
    """For the embedder."""
    literals: tuple[str, ...] = ()
    """A passage that holds one of these as it is written ranks higher. In a `phrase` route it has to."""
    period: Period | None = None
    names: tuple[str, ...] = ()
    """The identifiers and paths in it."""
    file: str = ""
    """The first of those that can be a file's path."""
    is_bare: bool = False
    """It asks only what was done: on some days, lately, or to `file`."""

    @property
    def is_foreign(self) -> bool:
        """Most of its words are not in Latin letters."""
        return 2 * sum(term[0] >= "\u0370" for term in self.terms) > len(self.terms)


def route(text: str, newest: Callable[[], str] = str) -> Route:
    text = _telling_part(text.strip())
    kind = _kind(text)
    period = find_period(text, newest) if kind in ("question", "words") else None
    names = tuple(
        name for name in re.findall(_WORD, text) if re.search(_NAME, name) and not re.fullmatch(_NO_NAME, name)
    )
    file = text if kind == "path" else next((name for name in names if re.search(_PATH, name)), "")
    rest = text.replace(period.words, " ") if period else text
    is_bare = (kind == "question" or period is not None) and _asks_what_was_done(rest, file, bool(period))
    if period and content_tokens(rest):
        text = rest
    # A query of function words only, such as "to be or not to be", still means them.
    terms = tuple(dict.fromkeys(content_tokens(text) or tokens(text)))[:MOST_TERMS]
    return Route(kind, PLANS[kind], terms, one_line(text), _literals(text, kind), period, names, file, is_bare)


def within_project(chosen: Route, name: str) -> Route:
    """Without the project's own name, which inside it only favours the passages that happen to repeat it."""
    rest = one_line(re.sub(rf"(?i)(?<!\S){re.escape(name)}(?:['’]s)?(?=[?,.]?(?:\s|$))", "", chosen.meaning))
    terms = tuple(dict.fromkeys(content_tokens(rest)))[:MOST_TERMS]
    if chosen.kind != "question" or len(terms) < 2:
        return chosen
    return replace(chosen, terms=terms, meaning=rest)


def _asks_what_was_done(text: str, file: str, is_dated: bool) -> bool:
    text = text.replace(file, " ") if file else text
    words = set(tokens(text))
    if not {"why", "how"}.isdisjoint(words):
        return False
    if file:  # "what does run.py do?" asks for more than its history
        is_dated = not EDITING.isdisjoint(words)
    return set(content_tokens(text)) <= DOING | EDITING and (is_dated or (not file and not DOING.isdisjoint(words)))


def _kind(text: str) -> str:
    if re.fullmatch(_QUOTED, text):
        return "phrase"
    if len(text.split()) == 1 and not any(map(is_cjk, text)):
        if re.search(_PATH, text):
            return "path"
        if re.search(_NAME, text):
            return "identifier"
    if "\n" not in text and re.search(_ASKS, text):
        return "question"
    return "error" if re.search(_FAILS, text) or text.count("\n") > 2 else "words"


def _literals(text: str, kind: str) -> tuple[str, ...]:
    if kind in ("path", "identifier"):
        return (text,)
    quoted = () if kind == "error" else (one_line("".join(groups)) for groups in re.findall(_QUOTED, text))
    return tuple(filter(None, quoted))


def _telling_part(text: str) -> str:
    """Of a pasted log, the lines that say what failed; of other long text, both ends."""
    if len(text) <= LONGEST_QUESTION:
        return text
    from hardwon.signature import sign

    lines = sign(text).key_lines if "\n" in text else ()
    half = LONGEST_QUESTION // 2
    return "\n".join(lines)[:LONGEST_QUESTION] or f"{text[:half]} {text[-half:]}"
