"""Reading a conversation's turns for what was asked, why a file was changed, and how it ended."""

import posixpath
import re
from collections.abc import Sequence

from hardwon.archive.events import TurnData
from hardwon.text.plain import clip, one_line
from hardwon.text.sentences import split_sentences
from hardwon.text.tokens import content_tokens
from hardwon.types.events import Event

Turns = Sequence[Event[TurnData]]
"""Those of one conversation, in order."""
LONGEST_LINE = 300
FEWEST_WORDS = 4
"""A message with fewer words of content, such as "yes, go ahead", does not say what is wanted."""
LOOKED_BACK = 4


def line(text: str, limit: int = LONGEST_LINE) -> str:
    """Without the targets of Markdown links and ruled lines, which would fill it."""
    plain = re.sub(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)|`?(?:★ Insight )?[─━═]{4,}`?", r"\1", text[: 4 * limit])
    return clip(one_line(plain), limit)


def last_said(turns: Turns, *roles: str) -> str:
    """The last message of the first of `roles` that spoke."""
    said = {turn.data.role: turn.data.text for turn in turns if not turn.data.call and turn.data.text.strip()}
    return next((said[role] for role in roles if role in said), "")


def requests(turns: Turns) -> list[int]:
    """Where the person said what they want, or a plan or a subagent's task opened the conversation."""
    asking = [
        number
        for number, turn in enumerate(turns)
        if turn.data.role == "user" or (turn.data.role == "relayed" and number == 0)
    ]
    return [n for n in asking if len(content_tokens(turns[n].data.text[:LONGEST_LINE])) >= FEWEST_WORDS] or asking


def request_for(turns: Turns, at: int) -> Event[TurnData] | None:
    """The request that the turn at `at` follows, or else the first after it."""
    asked = requests(turns)
    return turns[max((n for n in asked if n <= at), default=asked[0])] if asked else None


def reason_for(turns: Turns, edit: int) -> str:
    """What the agent said about the edited file before the person spoke again; or else what it said just before."""
    call = turns[edit].data.call
    name = posixpath.basename(call.path.replace("\\", "/")) if call else ""
    spoke = [number for number, turn in enumerate(turns) if turn.data.role == "user"]
    start, end = max((n for n in spoke if n < edit), default=0), min((n for n in spoke if n > edit), default=len(turns))
    before, after = (
        [turn.data.text for turn in part if turn.data.role == "agent"] for part in (turns[start:edit], turns[edit:end])
    )
    near = before[-LOOKED_BACK:][::-1]
    # The closing message tells what was done and why; the one before an edit often only announces it.
    naming = (told for text in [*after[-1:], *near] for told in _about(name, text) if _explains(told, name))
    return line(next(naming, "") or next((text for text in [*near, *after[-1:]] if _explains(text, name)), ""))


def _about(name: str, text: str) -> list[str]:
    """Each sentence that names the file, with the rest of its line, or with the list that it opens."""
    found = []
    for sentence in split_sentences(text) if name in text else ():
        if name in sentence.text and sentence.form != "code":
            rest = text[sentence.start :]
            first = rest.partition("\n")[0]
            opens = sentence.form == "heading" or first.rstrip("* ").endswith(":")
            found.append(f"{first} {rest[len(first) :].strip().partition(chr(10) * 2)[0]}" if opens else first)
    return found


def _explains(text: str, name: str) -> bool:
    words = " ".join(word for word in text[: 4 * LONGEST_LINE].split() if name not in word)
    return len(content_tokens(words)) >= 2 * FEWEST_WORDS
