"""The one guard against learning hardwon's own output, and against answering it. Hooks import this."""

import re

from hardwon.text.plain import MARK_CLOSE, MARK_OPEN

# mcp__hardwon__search, mcp__plugin_hardwon_hardwon__search, mcp_hardwon_search, hardwon_search, hardwon-search
_OUR_TOOL = r"(?:mcp__?)?(?:plugin_[\w-]+_)?hardwon[_./:-]"
# mem query x; make 2>&1 | uv run mem context; MEM_HOME=/x .venv/bin/mem brief; python -m hardwon show 3f2a
_OUR_COMMAND = r"""(?x)(?:^|[;&|(\n`])[ \t]*
    (?:(?:\w+=\S{0,200}|uvx?|pipx|run|env|sudo|time|timeout|python[\d.]*|\d+|-[\w=-]{1,40})[ \t]+){0,8}
    ["']?(?:[\w.~:/\\-]{0,200}[/\\])?(?:mem(?:\.exe)?|hardwon)["']?[ \t]+
    (query|context|brief|show|ask|recent|cases|why|export|correct|pin|match|skill|forget|signature|told|curate)\b"""
CALL_FOLDER = "hardwon-call"
"""The name of the folder in which hardwon runs an agent, to ask it about history."""


def is_own(command: str, output: str = "") -> bool:
    """Whether a command's output is hardwon's, wholly or in part."""
    return MARK_OPEN in output or bool(_subcommands(command))


def is_own_tool(tool: str) -> bool:
    return "hardwon" in tool and bool(re.match(_OUR_TOOL, tool))


def erases(command: str) -> bool:
    """Whether it runs `mem forget`, whose arguments and listing hold the very text that must stay gone."""
    return "forget" in command and "forget" in _subcommands(command)


def _subcommands(command: str) -> list[str]:
    return re.findall(_OUR_COMMAND, command) if "mem" in command or "hardwon" in command else []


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
