"""The wrappers that Gemini CLI puts around text, in its hooks' input and in its transcripts."""

import re

from hardwon.agents.own_output import cut

SHELL = "run_shell_command"
EDITORS = ("replace", "write_file")
_TRAILER = r"(?:\n(?:Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group PGID): .*))+\Z"


def cut_hooks(text: str) -> tuple[str, str]:
    """The text without what hooks added, and what they added, with our marks made whole again."""
    text, added = cut(text, "<hook_context>", "</hook_context>")
    return text.strip(), "\n".join(added).replace("&lt;", "<").replace("&gt;", ">")


def unwrapped(text: str) -> str:
    return re.sub(r"\A<untrusted_context[^>\n]*>\n|\n</untrusted_context>\s*\Z", "", text)


def shell_result(text: str) -> tuple[str, int | None]:
    """A command's output and exit code. One that was cancelled or goes on in the background has none."""
    if not (start := re.match(r"(?s)(?:Command: .*?\nDirectory: [^\n]*\n)?Output: ", text)):
        return text, None
    trailer = found[0] if (found := re.search(_TRAILER, text[-1000:])) else ""
    output = text[start.end() : len(text) - len(trailer)]
    code = re.search(r"Exit Code: (-?\d{1,10})", trailer)
    killed = re.search(r"Signal: (?!\(none\)|0)", trailer)
    return "" if output == "(empty)" else output, int(code[1]) if code else None if killed else 0
