"""The model's turn: an update decision with its quotes, a candidate memory and an exit decision."""

import re
from collections.abc import Iterable

from msgspec import Struct

from hardwon.gate.llm.prompts import defuse
from hardwon.text.plain import clip, count_tokens, one_line

TAG = re.compile(r"<(/?(?:check|quote|update|next))>", re.IGNORECASE)
ORDER = re.compile(r"check( quote)*( update)?( quote)* next")


class Reply(Struct, frozen=True):
    update: bool
    quotes: tuple[str, ...] = ()
    memory: str = ""
    end: bool = False


def parse_reply(text: str) -> Reply | None:
    """The reply, or None if it is not well formed. Reasoning may come first, and a code fence around it."""
    fields = _fields(text.rpartition("</think>")[2])
    if not ORDER.fullmatch(" ".join(name for name, _ in fields)):
        return None
    values = dict(fields)
    check, after = values["check"].lower(), values["next"].lower()
    if check not in ("yes", "no") or after not in ("continue", "end"):
        return None
    if check == "no":
        return Reply(False, end=after == "end")
    quotes = tuple(value for name, value in fields if name == "quote" and value)
    memory = values.get("update", "")
    return Reply(True, quotes, memory, after == "end") if quotes and memory else None


def parse_update(text: str) -> str | None:
    """Of a step that needs no quotes and no exit: the candidate memory, "" for no change, or None if malformed."""
    text = text.rpartition("</think>")[2]
    end = max((tag.end() for tag in TAG.finditer(text)), default=0)  # Chat models like to add a closing remark.
    match _fields(text[:end]):
        case [("check", check)] if check.lower() == "no":
            return ""
        case [("check", check), ("update", update)] if check.lower() == "yes":
            return update or None
    return None


def render_update(update: str) -> str:
    return f"<check>yes</check><update>{defuse(update)}</update>" if update else "<check>no</check>"


def render_reply(reply: Reply) -> str:
    """The text that a model is trained to write."""
    after = f"<next>{'end' if reply.end else 'continue'}</next>"
    if not reply.update:
        return f"<check>no</check>{after}"
    quotes = "".join(f"<quote>{defuse(quote)}</quote>" for quote in reply.quotes)
    return f"<check>yes</check>{quotes}<update>{defuse(reply.memory)}</update>{after}"


def prose(text: str) -> str:
    """An answer or a brief without its reasoning; empty if the model thought to the limit or wrote a gate's turn."""
    text = text.rpartition("</think>")[2].strip()
    return "" if TAG.search(text) or text.startswith("<think>") else text


def within(memory: str, tokens: int) -> str:
    """`memory` cut to `tokens`. Whole lines go, from the top, where the oldest stand."""
    lines = memory.splitlines()
    while len(lines) > 1 and count_tokens("\n".join(lines)) > tokens:
        del lines[0]
    kept = "\n".join(lines)
    while (size := count_tokens(kept)) > tokens:
        kept = clip(kept, len(kept) * tokens // size)
    return kept


def with_quotes(memory: str, quotes: Iterable[str], tokens: int) -> str:
    """The plainest update of a memory: a line for each new quote."""
    return within("\n".join([*memory.splitlines(), *(f"- {one_line(quote)}" for quote in quotes)]), tokens)


def _fields(text: str) -> list[tuple[str, str]]:
    """Each tag's name and content; nothing if a tag is left open or words stand between or after them."""
    parts = TAG.split(text)[1:]
    if len(parts) % 4:
        return []
    fields = []
    for opening, content, closing, between in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        if closing.lower() != f"/{opening.lower()}" or between.strip() not in ("", "```"):
            return []
        fields.append((opening.lower(), content.strip()))
    return fields
