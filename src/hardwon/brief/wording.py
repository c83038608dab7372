"""A statement as one line of a memory: its own words, less what was only conversation."""

import re

from hardwon.brief.applies import applies_to
from hardwon.brief.statements import Statement
from hardwon.gate.cues import LINK_TARGET, without_narration
from hardwon.text.plain import clip, one_line
from hardwon.text.words import STOP_WORDS
from hardwon.types.points import Kind, Point

PAUSE = r"(?:\s*[,:!.]|\s+[-—–])\s+"
OPENERS = {
    "ok, ": rf"(?:ok(?:ay)?|alright|well|yes|yeah|yep|no|nope|oh|ah|hm+|wait){PAUSE}",
    "so ": r"(?:ok(?:ay)?|so|and|but|oh|yes|please|basically|actually) (?!that\b|far\b)",
    "Also, ": rf"(?:actually|also|btw|basically|please|however|to be clear|remember|note|important){PAUSE}",
    "Got it — ": rf"(?:good|great|perfect|exactly|confirmed|correct|right|done|got it|noted|understood){PAUSE}",
}
"""Words with which a speaker takes the floor, each pattern under an example."""
OPENING = re.compile(f"(?:{'|'.join(OPENERS.values())})+", re.IGNORECASE)
FENCED = re.compile(r"```[\w-]*\n(.*?)(?:```|\Z)", re.DOTALL)
LIST_ITEM = re.compile(r"([.:;]?)[ \t]*\n\s*(?:[-*+•]|\d{1,2}[.)]) ")
LINK = re.compile(r"\[([^\[\]\n]+)\]" + LINK_TARGET.pattern.removeprefix(r"\]"))
LINE_NUMBERS = re.compile(r" \((?:at )?(?:[Ll]ines? |`?[\w./-]*:)~?\d+(?:[-–,]\d+)*`?\)")
"""They are wrong after the next edit."""
BOLD = re.compile(r"(`[^`]*`)|\*\*")
PARAGRAPH = re.compile(r"(?<=[\w`)])[ \t]*\n\s*\n")
MAX_CHARACTERS = 420
KINDS: dict[str, Kind] = {"conventions": "rule", "root-causes": "pitfall", "procedures": "procedure"}
MAX_CITES = 5


def point_of(statements: list[Statement], *, dated: bool = False) -> Point:
    """The line for statements that say the same, in the words of the first. An agent's always has its date."""
    best, cited = statements[0], statements[:MAX_CITES]
    line = shorten(one_line(best.text) if best.curated else wording(best.text, by_person=best.by_person))
    if best.context:
        line += f" (in reply to “{shorten(tidy(best.context), 200)}”)"
    time = max(statement.time for statement in statements)
    time = "" if time.startswith("0000") else time
    agent = "" if best.by_person else "an agent's note" if best.use == "note" else "an agent"
    signed = [agent, shorten(one_line(best.author), 60), time[:10] if dated or agent else ""]
    line += f" — {', '.join(filter(None, signed))}" * any(signed)
    quotes, cites = tuple(each.text for each in cited), tuple(each.id for each in cited)
    kind = KINDS.get(best.standing, "decision")
    return Point(best.id, kind, line, quotes, time, "", cites, applies_to(best.text), best.standing)


def tidy(text: str) -> str:
    """One line of Markdown. Words are only ever left out, and never those of the claim itself."""
    text = FENCED.sub(_inline, text.replace("\\\n", "\n"))
    text = BOLD.sub(lambda found: found[1] or "", LINE_NUMBERS.sub("", LINK.sub(r"\1", text)))
    text = one_line(PARAGRAPH.sub(". ", LIST_ITEM.sub(lambda found: (found[1] or ";") + " ", text)))
    opener = OPENING.match(text)
    claim = text[opener.end() :] if opener and opener.end() < len(text) else text
    # Any other first word may be the name of a command, which must stay in lower case.
    return claim[0].upper() + claim[1:] if claim.partition(" ")[0].replace("’", "'") in STOP_WORDS else claim


def wording(text: str, *, by_person: bool) -> str:
    """What an agent then did about it is left out."""
    return tidy(text) if by_person else without_narration(tidy(text))


def shorten(line: str, limit: int = MAX_CHARACTERS) -> str:
    """Clip without leaving inline code open."""
    short = clip(line, limit)
    return short + "`" if short != line and short.count("`") % 2 else short


def _inline(block: re.Match[str]) -> str:
    lines = [line.strip() for line in block[1].replace("`", "'").splitlines()]
    return "; ".join(f"`{line}`" for line in lines if line and not line.startswith("#"))
