"""Measuring and cutting text."""

import re

CHARACTERS_PER_TOKEN = 4
MARK_OPEN, MARK_CLOSE = "<hardwon-memory>", "</hardwon-memory>"
"""Around everything that hardwon hands to an agent, so that it is never learnt again."""
_ORDINARY_BYTES = bytes(set(range(32, 256)) - {0x7F, 0xC2, 0xED}) + b"\t\n"  # C2 starts a C1 control, ED a surrogate


def count_tokens(text: str) -> int:
    """Estimate tokens without a tokenizer: four ASCII characters, or one of most other scripts, to a token."""
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return -(-len(text) // CHARACTERS_PER_TOKEN) + extra_bytes * 3 // 8


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, ending at a word and an ellipsis if something was cut."""
    if len(text) <= limit:
        return text
    kept = text[: limit - 1]
    space = max(kept.rfind(" "), kept.rfind("\n"))
    return (kept[:space] if space > limit * 0.7 else kept).rstrip() + "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """Drop terminal escapes, control characters and lone surrogates, which no store or screen should get."""
    if text.isprintable() or not text.encode("utf-8", "surrogatepass").translate(None, _ORDINARY_BYTES):
        return text
    return re.sub(r"\x1b\[[0-9;?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text)


def mark(text: str) -> str:
    """Wrap hardwon's own output. Stored text cannot close the mark early."""
    return f"{MARK_OPEN}\n{text.replace(MARK_CLOSE, '</hardwon memory>')}\n{MARK_CLOSE}"
