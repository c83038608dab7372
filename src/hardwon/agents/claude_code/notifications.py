"""How Claude Code tells its model that a command in the background has ended. Hooks import this."""

import re

from hardwon.agents.transcripts.injected import inside

OPENINGS = ("<task-notification>", "<bash-notification>")
_SUMMARY = r"(?s)Background command .*exit code (-?\d{1,10})\)?\.?"


def endings(text: str) -> list[tuple[str, int, str]]:
    """The task's id, the exit code and the notification, for each command that `text` reports."""
    found = []
    for notification in re.split("|".join(OPENINGS), text)[1:]:
        if code := re.fullmatch(_SUMMARY, inside(notification, "summary")):
            task = inside(notification, "task-id") or inside(notification, "shell-id")
            found.append((task, int(code[1]), notification))
    return found
