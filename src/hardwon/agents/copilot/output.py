"""Copilot CLI's tools, as both its hooks' input and its transcripts show them."""

import re

SHELLS = ("bash", "powershell")
POLLS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
EDITORS = ("edit", "create")
_STATUS = r"""(?x)\n?<(?:
      (?:shellId:\ \S+\ completed|exited)\ with\ exit\ code\ (-?\d{1,10})
    | command\ (?:started\ in\ (?:detached\ )?background\ )?with\ (?:shell|session)Id:\ ([^\s>]+)[^>\n]*
    )>\s*\Z"""


def shell_result(text: str) -> tuple[str, int | None, str]:
    """A command's output, and its exit code or else the id of the shell in which it goes on."""
    if not (status := re.search(_STATUS, text[-500:])):
        return text, None, ""
    return text[: -len(status[0])], int(status[1]) if status[1] else None, status[2] or ""
