"""How much a line is worth to a colleague who was not there. The gate asks less: only whether it informs."""

import math
import re
from typing import NamedTuple

from hardwon.brief.statements import Statement
from hardwon.gate.classify import BUILT_IN_IDS, ROUTINE
from hardwon.gate.cues import find_cues
from hardwon.gate.pasted import REVIEW_FINDING
from hardwon.gate.spans import CHOICE
from hardwon.text.words import terms

PASSABLE = -1.5
"""No memory takes a line under this, so weighing stops there."""

# fmt: off
BY_CUE = {
    "lasting": 1.0, "decided": 1.0, "forbids": 0.6, "absolute": 0.4, "duty": 0.4, "limit": 0.3, "purpose": 0.3,
    "because": 0.1, "instead": 0.2, "how": 0.2, "behaves": 0.3,
    "now": -0.8, "praise": -0.2, "moment": -0.6, "status": -0.4, "chores": -0.2, "changed": -1.0, "option": -0.4,
    "concedes": -0.5, "guess": -0.9, "you": -0.8, "myself": -1.0, "presents": -1.0,
    "offers": -1.5, "announces": -1.5, "busy": -1.5, "asks": -1.5, "inquires": -2.0,
}
BY_PERSONS_CUE = BY_CUE | {"myself": -0.2, "option": -0.1, "guess": -0.4, "chores": -0.1}
BY_STANDING = {
    "conventions": {"status": 0.0},
    "procedures": {"how": 0.6, "chores": 0.0, "status": 0.0, "you": -0.3},
}


class Sign(NamedTuple):
    weight: float
    example: str
    pattern: str


FAULTS = (
    # It cannot be understood alone.
    Sign(-3.5, "That keeps the header clean.",
         r"(?i)^(?:(?:all (?:of )?)?(?:this|that|these|those)|it|its|they|both|which|same|then|there|instead|otherwise|"
         r"or|another|plus|(?:without|with|in|at|for) (?:it|that)|should|needs|could|[a-z]+, but|verified|tested|ran)\b"
         r"(?! repo| project| codebase)"),
    Sign(-2.5, "We should support those as well.",
         r"(?i) (?:this|these|those|here(?!\.?$)|as is|too(?! \w)|(?:do|does|did|like|for|of|be|all|avoids|see) that)\b"
         r"(?! (?:repo|project|codebase|is a new|avoids|keeps|prevents))|^.{0,50}(?:, that | that(?:[.,]|$))"),
    Sign(-1.2, "We want to put it in the queue.", r"(?i)^(?:[\w']+ ){1,4}(?:it|them|they|then)\b"),
    Sign(-3.0, "Option B closes finding #2.",
         r" #\d|\b(?:[Oo]ption|[Ss]tep|[Pp]hase|[Ff]inding|[Rr]ound|[Cc]ommit|do|is) [A-D]\b|\b[A-Z][a-z]* ?\d:?\s"),
    Sign(-0.8, "The second failure is the real one.",
         r"[Tt]he (?:first|second|third|other|latter|former|remaining|current|existing|only|real|actual|plan|draft|"
         r"user|issue|problem|flag|reason|same|error|failure|fix|solution|change|function|method|tests?|code|"
         r"example|PR|branch|original|opposite|output|filter)\b(?![`/-])"),
    Sign(-1.0, "The handler returns early.",
         r"^(?:Only )?[Tt]he (?!(?:repo|project|codebase)\b)(?:[a-z]+|[A-Z]+) (?:[a-z]+|[A-Z]+)\b(?! `)"),
    Sign(-2.5, "Is the cache shared?", r"\?(?:\s|$)"),
    Sign(-2.5, "The options are:", r"[:{(,]$|^[-—(/│'→]|^\W*\d+[^\w\s]"),
    # It will not hold for long.
    Sign(-1.0, "See line 88 in 3f9a2c1.",
         r"[Ll]ines? ~?\d|\d lines|:\d{2,}|\b(?=[a-f]*\d)[0-9a-fA-F]{6,40}\b|xxxx|"
         r"/(?:Users|home|private|var)/|https?://|@[\w-]+/\w+/"),
    Sign(-1.6, "There is no v2.1 tag yet.",
         r" (?:exists?|yet|already|anywhere|currently|today|gone|unused|missing|stale|no longer|"
         r"(?:does not|doesn.t) (?:have|reference)|(?:is|are) (?:only )?(?:used|imported)|no changes|user wants|"
         r"should be fine|temporary|demo|`?v?\d+\.\d+\.\d+|alpha\.\d)\b"),
    Sign(-0.7, "The job was slow.", r" (?:was|were|had|did|chose|saw|got|came)\b|^(?:You |We )?[A-Z]?[a-z]+ed [`a-z]"),
    Sign(-0.7, "The build is failing.", r" (?:is|are|was|were|isn.t|aren.t|not) (?:\w+ly |still |being )?\w+ing\b"),
    Sign(-0.4, "It will be served from the root.", r" (?:will|won.t|also|needs? to)\b"),
    Sign(-0.5, "The mock returns the wrong type.",
         r" (?:correct(?:ly)?|proper(?:ly)?|fine|expected|actual(?:ly)?|wrong|mock|helper|variable|typed?|"
         r"function|method|param(?:eter)?|prop|assert\w*|imported|index|row|column|layout|label|diagram)s?\b"),
    Sign(-0.3, "Entries 3 to 7 are kept.", r" \d\d?\b"),
    # It is about one screen or one function.
    Sign(-2.0, "The modal needs more padding.",
         r"(?:^| )(?i:button|icon|border|margin|padding|modal|screenshot|tweet|badge|"
         r"colou?r|font|hover|clicking|\d+px)s?\b|`[^`]*\b[a-z]+-\d[^`]*`|#[0-9a-f]{6}\b"),
    Sign(-0.9, "`loadAll` returns early.",
         r"^(?:The )?`?(?:[a-z_]+[A-Z]\w*|_\w+|[A-Z][a-z]+(?:[A-Z]\w*)?(?=`)|[\w.]+\(\))"),
    Sign(-0.5, "Saving calls `readOne()`.",
         r"`[a-z]+[A-Z][a-z]+[A-Z]|\w\(\)|\w\.\w+\.\w+\.\w|`(?:nil|null|undefined)`"),
    Sign(-0.6, "It starts in src/app/main.go.", r"/\w[\w-]*\.(?:go|[jt]sx?|py|rs|rb|java|c|cpp|cs|php)\b"),
    # It is no sentence, or not one to hand on.
    Sign(-1.5, "`parser.ts` — added a guard",
         r"^`[^`]+`(?: \([^)]*\))?(?::| [-—–→]) |^[^,]*(?:→|->)|^(?:By|To \w+ the) |"
         r"^(?!Pass|This|Always|Unless)(?:[A-Za-z]+s|[A-Z][a-z]+ing) (?:`|the |an? |every |all )|"
         r"^(?:Faster|Better|More) "),
    Sign(-1.2, "Performance: much faster", r"^(?!To |Tip )[^:.]{1,45}(?::| [-—–]) |^[^:]*\) [-—–] \w+ \w+ \w+ \w+\.$"),
    Sign(-1.2, '"Skipped" only means hidden.', r"^(?:The )?[\"“]|^(?:I )?[Ff]eel "),
    Sign(-2.5, "this is crap...", r" (?:shit|fuck|wtf|crap|damn|stupid)|[\w ]\.\.+(?: |$|\w)|:[(/](?:\s|$)"),
)
MERITS = (
    # It is about the project as its users and maintainers meet it.
    Sign(0.4, "`sync` never deletes tags.",
         r"^(?:The |Every |Each )?(?:`[^`]+`|\w+[A-Z.-]\w+)(?:['’]s)?(?: [\w`.-]+){0,2} "
         r"(?:does not|doesn['’]t|never|always|only|must|can['’]t|cannot|can only|requires|relies|is an?|uses)\b"),
    Sign(0.5, "Pass `--all` or set `CI_TOKEN`.", r"[ `]--[a-z]|[A-Z]_[A-Z_]+(?:=|`? env)"),
    Sign(0.3, "There is no persistent disk on Heroku.", r"[a-z,] [A-Z][a-z]\w+\b(?!\.\w)"),
    Sign(0.5, "The pre-commit hook of this repo runs in CI too.",
         r"(?i)\b(?:(?:this|the) (?:repo|project|codebase)|ci|pre-\w+ hook|production|release|deploy\w*|public api|"
         r"stable api|by default|canonical|source of truth|invariant|contract|intentional\w*|compatib\w+)\b"),
)
# fmt: on
GRAVE = -2.0
"""A fault that not even a person's rule is forgiven."""
MAX_MERITS = 1.2
"""One fault spoils a line for its reader, so merits cannot pile up to hide it."""
FAULT_PATTERNS = sorted(((sign.weight, re.compile(sign.pattern)) for sign in FAULTS), key=lambda entry: entry[0])
MERIT_PATTERNS = [(sign.weight, re.compile(sign.pattern)) for sign in MERITS]

TO_DO = re.compile(
    r"(?:Refactor|Replace|Rename|Extract|Move|Pass|Wrap|Set|Use|Keep|Run|Re-?run|Call|Skip|Drop|Store|Emit|Export|Import|"
    r"Apply|Fetch|Build|Ensure|Include|Handle|Convert|Merge|Split|Introduce|Leave|Need|Do not|Don['’]t) "
)
"""With the cue "order", how a step of a plan starts."""
OCCASION = re.compile(r"(?i)^(?:to|for|if|when|after) |\b(?:before|whenever|when you|every time|locally|in CI)\b")
"""What makes a command a procedure: "To release, …", "… before pushing"."""
IN_GENERAL = re.compile(
    r"(?i)(?:we|you) should (?:only|use|keep|prefer|avoid)\b|.* should .*\b(?:every|always)\b|"
    r"(?:(?:all|every|each|any|no) [^,.]{1,40}|(?!the |this )(?:[\w`-]+ ){0,2}[\w-]+[^s\W]s`?) should\b"
)
"""A "should" about a whole kind ("Errors should …") is a rule. One about one thing ("The link should …") is a task."""
VERBLESS = re.compile(
    r"(?!(?:For|When|If|In|To|On|We|Run|Use) )[A-Z](?:(?!\ws |n.t | (?:can|must|should|are|have|do) )[^,(]){10,}+"
    r"(?:, s|\(|$)"
)
"""An item from a list of changes: "A new retry path, so uploads resume"."""
RULING = frozenset({"forbids", "duty", "prefers"})
EXPLAINING = frozenset({"because", "cause", "so", "purpose"})


def worth(statement: Statement, line: str) -> float:
    """Highest for a line that stands alone and is likely to hold next month."""
    cues = find_cues(line)
    weights = (BY_PERSONS_CUE if statement.by_person else BY_CUE) | BY_STANDING.get(statement.standing, {})
    by_cue = [weight for cue, weight in weights.items() if cue in cues]
    # The opener that a line has lost ("let's") may be what made it a decision.
    said = cues | find_cues(statement.text) if statement.by_person else cues
    lift, lenience, least = _authority(statement, line, said)
    value = lift + _setting(statement) + _form(line, statement) + _passing(statement, line, said)
    value += lenience * sum(weight for weight in by_cue if weight < 0)
    for weight, pattern in FAULT_PATTERNS:
        if value + MAX_MERITS < PASSABLE:
            return max(value, least)
        if pattern.search(line):
            value += weight if weight <= GRAVE else weight * lenience
    merits = by_cue + [weight for weight, pattern in MERIT_PATTERNS if pattern.search(line)]
    return max(value + min(sum(weight for weight in merits if weight > 0), MAX_MERITS), least)


def _authority(statement: Statement, line: str, cues: set[str]) -> tuple[float, float, float]:
    """What the speaker's say adds, how much the line's lesser faults count, and the least that it is worth."""
    if not statement.by_person:
        # A plan or a summary repeats the rules that it was given.
        return (0.5, 0.5, -math.inf) if statement.role == "relayed" and "lasting" in cues else (0, 1, -math.inf)
    if "lasting" in cues:
        return 4.2, 0.5, 3.5  # a lasting rule belongs in the brief, however loosely it was put
    decides = "decided" in cues or _answers_choice(statement)
    if decides or ROUTINE.match(line) or (statement.standing == "conventions" and _is_ruling(line)):
        return 2.0, 0.5, -math.inf
    return -0.4, 1, -math.inf  # most of the rest are requests


def _answers_choice(statement: Statement) -> bool:
    return statement.context.endswith("?") and not CHOICE.isdisjoint(find_cues(statement.context))


def _is_ruling(line: str) -> bool:
    """A rule says so in its first words. A "must" far down a sentence is a detail of some task."""
    return bool(RULING & find_cues(" ".join(line.split()[:7])) or IN_GENERAL.match(line))


def _passing(statement: Statement, line: str, cues: set[str]) -> float:
    """The cost of being about the work in hand: a step to take, a check to run, a fault about to be fixed."""
    if statement.standing == "conventions" or cues & {"lasting", "decided"}:
        return 0.0
    if statement.standing == "procedures":
        return 0.0 if OCCASION.search(statement.text) or ROUTINE.match(line) else -1.8
    step = "order" in cues or bool(TO_DO.match(line))
    symptom = "fault" in cues and EXPLAINING.isdisjoint(cues)
    # A plan opens with what is wrong today, and the rest of the conversation puts that right.
    complaint = statement.role == "relayed" and statement.standing == "root-causes"
    return -1.5 * step - 1.7 * symptom - 0.9 * complaint - 1.2 * bool(REVIEW_FINDING.match(statement.text))


def _setting(statement: Statement) -> float:
    return (
        1.4 * (statement.score - 0.5)
        + 1.0 * (statement.standing not in BUILT_IN_IDS)  # the user asked for it by name
        + 0.4 * (statement.role == "relayed")  # a plan or a summary states what a conversation only implies
        - 2.4 * bool(statement.context and not _answers_choice(statement))  # other replies seldom name their subject
    )


def _form(line: str, statement: Statement) -> float:
    """A line should be one whole thought: not a scrap, not a paragraph, not a row of identifiers."""
    excess = max(len(line) - 150, 0) / (130 if statement.by_person else 70) + 0.2 * max(line.count("`") // 2 - 3, 0)
    if statement.by_person:
        return -excess - 0.3 * max(3 - len(terms(line)), 0)
    sentence = statement.text.rstrip("*").endswith((".", "!", "。")) or statement.standing == "procedures"
    return -excess - max(60 - len(line), 0) / 40 + (0.4 if sentence else -0.5) - bool(VERBLESS.match(line))
