"""A statement as one line of a memory: its own words, less what was only conversation."""

import re

from hardwon.gate.cues import LINK_TARGET, without_narration
from hardwon.text.plain import clip, one_line
from hardwon.text.words import STOP_WORDS

PAUSE = r"(?:\s*[,:!.]|\s+[-—–])\s+"
OPENERS = {
    "ok, ": rf"(?:ok(?:ay)?|alright|well|(?:ah )?yes|yeah|yep|nope|oh|ah|hm+|wait|fine|(?:my )?dude|omfg){PAUSE}|no, ",
    "so ": r"(?:ok(?:ay)?|so+|and|but|oh|omfg|please|basically|actually) (?!that\b|far\b)|now (?=`|(?-i:[A-Z])|we )",
    "Also, ": rf"(?:actually|also|btw|basically|please|however|additionally|to be clear|one more|heads-up){PAUSE}",
    "Perfect! ": rf"(?:good|great|perfect|interesting|exactly|confirmed|correct|right|done|got it|found it){PAUSE}",
    "I see the issue - ": rf"(?:i see(?: the (?:issue|problem))?(?: now)?|you're (?:absolutely )?right){PAUSE}",
    "Key insight: ": r"(?:key (?:\w+ )?(?:insight|finding)|\w+ confirmation|important(?: \w+)?|note|tip|goal): ",
    "Tip to save time: ": r"tip to [^:.`]{1,50}: ",
    "Root cause: ": r"(?:(?:the )?(?:root cause|problem|bug)|primary|secondary|decision|approach|high|medium|low): ",
    "The issue is that ": r"(?:the (?:\w+ )?(?:issue|problem|root cause) (?:is|was)|you're right|note) that ",
    "I found the hang: ": r"(?:i(?:['’]ve)? found|(?:i(?:['’]ve)? )?confirmed|(?:now )?looking at)[^:.`]{0,60}: ",
    "The new test confirms: ": r"the (?:\w+ ){1,3}(?:confirms|exposed|found)[^:.`]{0,60}: ",
    "have a look at this, ": r"(?:(?:have|take) a look|looking(?: back)?) at [^,.`]{1,30}, ",
    "I think ": r"i (?:think|guess|suppose) (?:that )?(?=we\b|the\b|our\b)",
    "Fix 2 — ": r"(?:fix|change|step|problem) \d+\s*[—:-] |\d{1,2}\. |[✅❌⚠️✓]+ ",
}
"""Words with which a speaker takes the floor, each pattern under an example."""
PROPOSAL = r"(?:let['’]s|i['’]d like to|i would like to) (?:still |just )?(?=(?:switch|stick|use|keep|drop) )"
"""Without it, "let's switch to tabs" reads as the decision that it is."""
OPENING = re.compile(f"(?:{'|'.join([*OPENERS.values(), PROPOSAL])})+", re.IGNORECASE)
EXPLETIVE = re.compile(r"\b(?:fucking|freaking|frigging|goddamn) ", re.IGNORECASE)
FENCED = re.compile(r"```[\w-]*\n(.*?)(?:```|\Z)", re.DOTALL)
LIST_ITEM = re.compile(r"([.:;]?)[ \t]*\n\s*(?:[-*+•]|\d{1,2}[.)]) ")
LINK = re.compile(r"\[([^\[\]\n]+)\]" + LINK_TARGET.pattern.removeprefix(r"\]"))
LINE_NUMBERS = re.compile(r" \((?:at )?(?:[Ll]ines? |`?[\w./-]*:)~?\d+(?:[-–,]\d+)*`?\)")
"""They are wrong after the next edit."""
BOLD = re.compile(r"(`[^`]*`)|\*\*")
PARAGRAPH = re.compile(r"(?<=[\w`)])[ \t]*\n\s*\n")
REQUEST = re.compile(r"[,.]? (?:can|could) you\b.*|,? (?:no|right)\?$|, that(?:['’]s| is| should be) the \w+\.?$", re.I)
"""What a person tags on to a statement: "we renamed the repo, can you fix the links?"."""
ENGLISH = re.compile(r"[a-z]+(?:ed|ing|al|id|ly|ea|'s)\b|switch|stick|keep|drop")
"""Endings that commands and packages, whose names must stay in lower case, rarely have."""
MAX_CHARACTERS = 420


def tidy(text: str) -> str:
    """One line of Markdown. Words are only ever left out, and never those of the claim itself."""
    text = FENCED.sub(_inline, text.replace("\\\n", "\n"))
    text = BOLD.sub(lambda found: found[1] or "", LINE_NUMBERS.sub("", LINK.sub(r"\1", text)))
    text = one_line(PARAGRAPH.sub(". ", LIST_ITEM.sub(lambda found: (found[1] or ";") + " ", text)))
    opener = OPENING.match(text)
    claim = EXPLETIVE.sub("", text[opener.end() :] if opener and opener.end() < len(text) else text)
    first = claim.partition(" ")[0]
    return claim[0].upper() + claim[1:] if first.replace("’", "'") in STOP_WORDS or ENGLISH.fullmatch(first) else claim


def wording(text: str, *, by_person: bool) -> str:
    """The line that stands for a statement. What the speaker then did or asked for is left out."""
    line = tidy(text)
    if not by_person:
        return without_narration(line)
    request = REQUEST.search(line, 40)
    return line[: request.start()] if request else line


def shorten(line: str, limit: int = MAX_CHARACTERS) -> str:
    """Clip without leaving inline code open."""
    short = clip(line, limit)
    return short + "`" if short != line and short.count("`") % 2 else short


def _inline(block: re.Match[str]) -> str:
    lines = [line.strip() for line in block[1].replace("`", "'").splitlines()]
    return "; ".join(f"`{line}`" for line in lines if line and not line.startswith("#"))
