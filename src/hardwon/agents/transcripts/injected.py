"""Cutting out of a turn what its author did not write: the agent's wrappers, and hardwon's own output."""

import re

from hardwon.text.plain import MARK_CLOSE, MARK_OPEN
from hardwon.types.turns import Call

# mcp__hardwon__query, mcp__plugin_hardwon_hardwon__query, hardwon__query
_OUR_TOOL = re.compile(r"(?:mcp__)?(?:plugin_[\w-]+_)?hardwon(?:__|[./:])")
# mem query x; make 2>&1 | uv run mem context; MEM_HOME=/x .venv/bin/mem brief
_OUR_COMMAND = re.compile(
    r"""(?:^|[;&|(\n`])[ \t]*(?:(?:\w+=\S{0,200}|uvx?|pipx|run|env|time|timeout|\d+|-[\w=-]{1,40})[ \t]+){0,8}
    ["']?(?:[\w.~:/\\-]{0,200}[/\\])?mem(?:\.exe)?["']?[ \t]+
    (query|context|brief|show|ask|recent|cases|why|export|correct|pin|match|skill|forget)\b""",
    re.VERBOSE,
)


def is_recall(call: Call) -> bool:
    """Whether the call asked hardwon, so that all its output is ours."""
    if call.kind == "command":
        return call.outcome in ("ok", "unknown") and "mem" in call.text and bool(_OUR_COMMAND.search(call.text))
    return call.outcome == "ok" and bool(_OUR_TOOL.match(call.tool))


def is_erasure(call: Call) -> bool:
    """Whether it ran `mem forget`, whose arguments and listing hold the very text that must stay gone."""
    return call.kind == "command" and "forget" in call.text and "forget" in _OUR_COMMAND.findall(call.text)


def cut_recalled(text: str) -> tuple[str, str]:
    """The text without hardwon's marked output, and that output. `head` or `tail` may have taken one of the marks."""
    if MARK_OPEN[1:] not in text:
        return text, ""
    text, recalled = cut(text, MARK_OPEN, MARK_CLOSE)
    if f"\n{MARK_CLOSE}" in text:
        tail, _, text = text.partition(f"\n{MARK_CLOSE}")
        recalled.insert(0, tail)
    text, _, head = text.partition(f"{MARK_OPEN}\n")
    return text, "\n\n".join(filter(None, map(str.strip, [*recalled, head])))


def cut(text: str, opening: str, closing: str) -> tuple[str, list[str]]:
    """The text without the spans from `opening` to `closing`, and what stood in each."""
    kept, inside, at = [], [], 0
    while (start := text.find(opening, at)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
        kept.append(text[at:start])
        inside.append(text[start + len(opening) : end])
        at = end + len(closing)
    return "".join([*kept, text[at:]]), inside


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
