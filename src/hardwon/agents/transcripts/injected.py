"""Cutting out of a turn the wrappers that an agent put around it."""

from hardwon.agents.own_output import cut, cut_recalled
from hardwon.text.plain import MARK_CLOSE, MARK_OPEN


def inside(text: str, tag: str) -> str:
    """What the first element called `tag` holds."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def without(text: str, *tags: str) -> str:
    """The text without those elements, but with any output of ours that was delivered in them."""
    for tag in tags:
        if f"<{tag}>" in text:
            text, spans = cut(text, f"<{tag}>", f"</{tag}>")
            text += "".join(f"{MARK_OPEN}{ours}{MARK_CLOSE}" for span in spans if (ours := cut_recalled(span)[1]))
    return text
