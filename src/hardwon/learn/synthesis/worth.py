"""How much a line is worth to a colleague who was not there. The gate asks less: only whether it informs."""

import re

from hardwon.learn.gates.cues import find_cues
from hardwon.learn.synthesis.statements import Statement

BY_CUE = {
    "lasting": 1.5, "decided": 0.6, "because": 0.4, "so": 0.3, "purpose": 0.3, "absolute": 0.4, "limit": 0.3,
    "negates": 0.2, "instead": 0.2, "duty": 0.3, "cause": 0.2, "behaves": 0.2,
    "moment": -0.7, "status": -0.6, "chores": -0.4, "guess": -0.8, "option": -0.6, "you": -0.7, "offers": -1.5,
    "announces": -1.5, "busy": -1.5, "presents": -1.0, "praise": -0.3, "asks": -1.5, "inquires": -2.0, "order": -0.9,
    "changed": -0.6, "now": -0.3, "myself": -1.0, "concedes": -0.5,
}  # fmt: skip
BY_PERSONS_CUE = {"myself": -0.2, "option": -0.1, "guess": -0.3, "forbids": 0.6, "we": 0.2, "chores": 0.0}

SIGNS = (
    # It starts with something that was said before: "That keeps the header clean."
    (-2.0, r"(?i)^(?:this|that|these|those|it|its|they|both|which|same|then|there|instead|otherwise|or)\b(?! repo| project| codebase)"),
    # It points at something in the middle: "we handle that", "support those as well".
    (-0.7, r"(?i)\b(?:this|these|those|here|(?:do|does|did|like|for|of|handle) that)\b(?! (?:repo|project|codebase|is a))"),
    # An early pronoun has nothing to stand for: "We want to put it in the queue."
    (-1.2, r"(?i)^(?:[\w']+ ){1,5}(?:it|them)\b"),
    # It names a thing by its place in a list or a review: "finding #2", "Option B", "the second failure".
    (-1.5, r"#\d|\b(?:[Oo]ption|[Ss]tep|[Pp]hase|[Ff]inding|[Rr]ound|[Cc]ommit|[Tt]weet) [A-D\d]\b|\bdo [A-D]\b|\bWP\d"),
    (-0.9, r"(?i)\bthe (?:first|second|third|other|latter|former|remaining|current|existing|same|only|real|actual|plan|draft|user)\b"),
    # Line numbers, hashes and home folders do not outlive the week.
    (-0.9, r"[Ll]ines? ~?\d|:\d{2,}|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b|/(?:Users|home|tmp|private)/|https?://"),
    # It asks, or breaks off.
    (-1.5, r"\?(?:\s|$)"),
    (-2.0, r"[:{(,]$"),
    (-0.8, r"(?i)\b(?:shit\w*|fuck\w*|wtf|crap|damn|stupid)\b|\.\.|:[(/](?:\s|$)"),
    # A line of a change list: "`parser.ts` — added a guard".
    (-0.9, r"^`[^`]+`(?: \([^)]*\))?(?::| [-—–→]) |→|^[A-Z][a-z]+(?:s|ed) `"),
    (-0.5, r"^[^`:.]{1,45}(?::| [-—–]) "),
    # A definition or a general truth about a named thing: "`sync` never deletes tags."
    (0.5, r"^(?:The |Every |Each )?(?:`[^`]+`|[A-Z][\w.-]+|[a-z]+-[a-z]+)(?:['’]s)?(?: [\w`.-]+){0,2} "
          r"(?:is|are|does|doesn['’]t|never|always|only|must|can['’]t|cannot|requires|has)\b"),
)  # fmt: skip
PATTERNS = [(weight, re.compile(pattern)) for weight, pattern in SIGNS]
REVIEW_FINDING = re.compile(r"\W*(?:High|Medium|Low)\W*:")
"""A reviewer's finding is usually fixed within the hour."""


def worth(statement: Statement, line: str) -> float:
    """Above zero, a line is fit for a brief: it stands alone, and is likely to hold next month."""
    cues = find_cues(line)
    weights = BY_CUE | BY_PERSONS_CUE if statement.by_person else BY_CUE
    if statement.standing == "procedures":
        weights = weights | {"how": 1.0, "chores": 0.0, "status": 0.0, "order": 0.0, "you": -0.2}
    signs = sum(weight for weight, pattern in PATTERNS if pattern.search(line))
    if "lasting" in cues and statement.by_person:
        signs = max(signs, -1.0) + 1.0
    return (
        2 * (statement.score - 0.5)
        + sum(weight for cue, weight in weights.items() if cue in cues)
        + signs
        + _size(line, statement.by_person)
        + 0.7 * statement.by_person
        - 0.6 * bool(statement.context)
        - 1.0 * bool(REVIEW_FINDING.match(statement.text))
    )


def _size(line: str, by_person: bool) -> float:
    """A line should be one whole thought: not a scrap, not a paragraph, not a row of identifiers."""
    scrap = 0.0 if by_person else max(70 - len(line), 0) / 40
    return -scrap - max(len(line) - 170, 0) / 110 - 0.25 * max(line.count("`") // 2 - 3, 0)
