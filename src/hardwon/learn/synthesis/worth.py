"""How much a line is worth to a colleague who was not there. The gate asks less: only whether it informs."""

import re
from typing import NamedTuple

from hardwon.learn.gates.cues import find_cues
from hardwon.learn.gates.pasted import REVIEW_FINDING
from hardwon.learn.gates.standing import BUILT_IN_IDS
from hardwon.learn.synthesis.statements import Statement
from hardwon.learn.words import terms

# fmt: off
BY_CUE = {
    "lasting": 1.0, "decided": 1.0, "forbids": 0.6, "absolute": 0.4, "duty": 0.4, "limit": 0.3, "purpose": 0.3,
    "because": 0.1, "how": 0.2, "behaves": 0.3,
    "now": -0.2, "praise": -0.2, "moment": -0.5, "status": -0.4, "chores": -0.3, "changed": -0.4, "option": -0.4,
    "concedes": -0.5, "guess": -0.9, "you": -0.8, "order": -0.9, "myself": -1.0, "presents": -1.0,
    "offers": -1.5, "announces": -1.5, "busy": -1.5, "asks": -1.5, "inquires": -2.0,
}
BY_PERSONS_CUE = BY_CUE | {"myself": -0.2, "option": -0.1, "guess": -0.4, "chores": -0.1}
BY_STANDING = {
    "conventions": {"order": -0.2, "status": 0.0},
    "procedures": {"how": 1.0, "chores": 0.0, "status": 0.0, "order": -0.3, "you": -0.3},
}


class Sign(NamedTuple):
    weight: float
    example: str
    pattern: str


SIGNS = (
    # It cannot be understood alone.
    Sign(-3.5, "That keeps the header clean.",
         r"(?i)^(?:this|that|these|those|it|its|they|both|which|same|then|there|instead|otherwise|or|another|plus|"
         r"(?:without|with|in|at|for) (?:it|that)|should|needs|could|[a-z]+, but|verified|tested|ran)\b"
         r"(?! repo| project| codebase)"),
    Sign(-2.0, "We should support those as well.",
         r"(?i)\b(?:this|these|those|here|as is|too|(?:do|does|did|like|for|of|be|avoids|see) that)\b"
         r"(?! (?:repo|project|codebase|is a new|avoids|keeps|prevents))"),
    Sign(-1.2, "We want to put it in the queue.", r"(?i)^(?:[\w']+ ){1,4}(?:it|them|they|then)\b"),
    Sign(-1.5, "Option B closes finding #2.",
         r"\s#\d|\b(?:[Oo]ption|[Ss]tep|[Pp]hase|[Ff]inding|[Rr]ound|[Cc]ommit|do|is) [A-D]\b|\b[A-Z][a-z]* ?\d:?\s"),
    Sign(-0.7, "The second failure is the real one.",
         r"(?i)\bthe (?:first|second|third|other|latter|former|remaining|current|existing|only|real|actual|plan|draft|"
         r"user|issue|problem|flag|reason|same|error|failure|fix|solution|change|function|method|tests?|code|"
         r"example|pr|branch)\b(?![`/-])"),
    Sign(-1.0, "The handler returns early.",
         r"^(?:Only )?[Tt]he (?!(?:repo|project|codebase)\b)(?:[a-z]+|[A-Z]+) (?:[a-z]+|[A-Z]+)\b(?! `)"),
    Sign(-1.5, "Is the cache shared?", r"\?(?:\s|$)"),
    Sign(-2.0, "The options are:", r"[:{(,]$|^[-—(/│'→]|^\W*\d+\W"),
    # It will not hold for long.
    Sign(-1.0, "See line 88 in 3f9a2c1.",
         r"[Ll]ines? ~?\d|\d lines|:\d{2,}|\b(?=[a-f]*\d)[0-9a-fA-F]{6,40}\b|xxxx|"
         r"/(?:Users|home|private|var)/|https?://"),
    Sign(-1.3, "There is no v2.1 tag yet.",
         r"(?i)\b(?:exists?|yet|anywhere|currently|gone|unused|missing|stale|(?:does not|doesn.t) (?:have|reference)|"
         r"(?:is|are) (?:only )?(?:used|imported)|no changes|user wants|should be fine|"
         r"temporary|demo|v?\d+\.\d+\.\d+|alpha\.\d)\b"),
    Sign(-0.6, "The job was slow.", r"\b(?:was|were|had|did|chose|saw|got|came)\b"),
    Sign(-0.7, "The build is failing.", r"\b(?:is|are|was|were|isn.t|aren.t|not) (?:\w+ly |still |being )?\w+ing\b"),
    Sign(-0.4, "It will be served from the root.", r"\b(?:will|won.t|also|needs? to)\b"),
    Sign(-0.5, "The mock returns the wrong type.",
         r"(?i)\b(?:correct(?:ly)?|proper(?:ly)?|fine|expected|actual(?:ly)?|wrong|mock|helper|variable|typed?|"
         r"function|method|param(?:eter)?|prop|assert\w*|imported|index)\b"),
    Sign(-0.8, "The modal needs more padding.",
         r"(?i)\b(?:button|icon|border|margin|padding|modal|row|layout|label|diagram|screenshot|tweet|svg|"
         r"column|\d+px)s?\b|`[^`]*\b[a-z]+-\d[^`]*`|#[0-9a-f]{6}\b"),
    Sign(-0.3, "`loadAll()` calls `read_one()`.",
         r"[a-z]{2}[A-Z][a-z].* \S*[a-z]{2}[A-Z][a-z]|\w\(\)|\w\.\w+\.\w+\.\w"),
    Sign(-0.6, "It starts in src/app/main.go.",
         r"\w/\w[\w-]*\.(?:go|[jt]sx?|py|rs|rb|java|c|cpp|cs|php)\b|\btyped as\b"),
    Sign(-1.2, '"Skipped" only means hidden.',
         r"^(?:The )?[\"“]|\bAdded an? (?:note|comment|section)|\bi feel\b"),
    Sign(-0.3, "Entries 3 to 7 are kept.", r" \d\d?\b"),
    # It is no sentence, or not one to hand on.
    Sign(-1.5, "`parser.ts` — added a guard",
         r"^`[^`]+`(?: \([^)]*\))?(?::| [-—–→]) |→|->|^(?:By|To \w+ the) |"
         r"^(?!Pass|This|Always|Unless)(?:[A-Za-z]+s|[A-Z][a-z]+ing) (?:`|the |an? |every |all )|"
         r"^(?:Faster|Better|More) "),
    Sign(-1.2, "Performance: much faster", r"^[^:.]{1,45}(?::| [-—–]) "),
    Sign(-0.8, "this is crap...", r"(?i)\b(?:shit\w*|fuck\w*|wtf|crap|damn|stupid)\b|\.\.|:[(/](?:\s|$)"),
    # It is about the project as its users and maintainers meet it.
    Sign(0.4, "`sync` never deletes tags.",
         r"^(?:The |Every |Each )?(?:`[^`]+`|\w+[A-Z.-]\w+)(?:['’]s)?(?: [\w`.-]+){0,2} "
         r"(?:does not|doesn['’]t|never|always|only|must|can['’]t|cannot|can only|requires|relies|is an?|uses)\b"),
    Sign(0.5, "Pass `--all` or set `CI_TOKEN`.", r"(?<![\w-])--[a-z]|\b[A-Z]{2,}_[A-Z_]+(?:=|`? env)"),
    Sign(0.3, "There is no persistent disk on Heroku.", r"(?<=[a-z,] )[A-Z][a-z]\w+\b(?!\.\w)"),
    Sign(0.4, "The pre-commit hook of this repo runs in CI too.",
         r"(?i)\b(?:(?:this|the) (?:repo|project|codebase)|ci|pre-\w+ hook|production|release|deploy\w*|public api|"
         r"stable api|by default|canonical|source of truth|invariant|contract|intentional\w*|compatib\w+)\b"),
)
# fmt: on
MAX_MERITS = 1.2
"""One fault spoils a line for its reader, so merits cannot pile up to hide it."""
PATTERNS = [(sign.weight, re.compile(sign.pattern)) for sign in SIGNS]


def worth(statement: Statement, line: str) -> float:
    """Highest for a line that stands alone and is likely to hold next month."""
    cues = find_cues(line)
    weights = (BY_PERSONS_CUE if statement.by_person else BY_CUE) | BY_STANDING.get(statement.standing, {})
    signs = [weight for weight, pattern in PATTERNS if pattern.search(line)]
    signs += [weight for cue, weight in weights.items() if cue in cues]
    merits = min(sum(weight for weight in signs if weight > 0), MAX_MERITS)
    faults = sum(weight for weight in signs if weight < 0)
    if statement.role == "relayed" and "lasting" in cues:
        faults = faults / 2 + 0.5
    if statement.by_person:
        # What a person ruled or decided belongs in the brief, however loosely it was put.
        said = find_cues(statement.text)
        if "lasting" in said:
            faults = max(faults, -1.0) + 3.0
        elif "decided" in said:
            faults = max(faults / 2, -1.0) + 2.4
        elif statement.standing != "conventions":
            faults -= 0.4  # most of the rest are requests
    return (
        1.4 * (statement.score - 0.5)
        + merits
        + faults
        + _form(line, statement)
        + 1.2 * (statement.standing == "conventions")
        + 1.0 * (statement.standing not in BUILT_IN_IDS)  # the user asked for it by name
        + 0.4 * (statement.role == "relayed")  # a plan or a summary states what a conversation only implies
        - 0.4 * bool(statement.context)
        - 1.2 * bool(REVIEW_FINDING.match(statement.text))  # usually fixed within the hour
    )


def _form(line: str, statement: Statement) -> float:
    """A line should be one whole thought: not a scrap, not a paragraph, not a row of identifiers."""
    excess = max(len(line) - 150, 0) / 130 + 0.2 * max(line.count("`") // 2 - 3, 0)
    if statement.by_person:
        return -excess - 0.3 * max(3 - len(terms(line)), 0)
    sentence = statement.text.rstrip("*").endswith((".", "!", "。")) or statement.standing == "procedures"
    return -excess - max(60 - len(line), 0) / 40 + (0.4 if sentence else -0.5)
