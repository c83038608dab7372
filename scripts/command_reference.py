"""Writes docs/commands.md from the commands' own help. A test fails when the two differ."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main

from hardwon.interfaces.cli import COMMANDS, application

OPENING = """# Commands

`mem COMMAND --help` explains each option. Every command that prints a result takes `--json`. `-p` names a project,
`-y` skips the question, and `--batch` reads one JSON request a line. A script writes this page."""
COMMON = ("--json",)


def reference() -> str:
    commands: dict[str, Any] = typer.main.get_group(application()).commands
    blocks = [OPENING]
    for panel, items in COMMANDS.items():
        names = (item.split(":")[1] for item in items.split())
        blocks += [f"## {panel}", "\n".join(line for name in names for line in describe(name, commands[name]))]
    return "\n\n".join(blocks) + "\n"


def describe(words: str, command: Any) -> Iterator[str]:
    parameters = [each for each in command.params if not each.hidden and each.opts[0] not in COMMON]
    children: dict[str, Any] = getattr(command, "commands", {})
    if parameters or not children:
        summary = " ".join((command.help or "").partition("\n\n")[0].split())
        yield f"- `{' '.join([words, *map(usage, parameters)])}`: {summary}"
    for name, child in children.items():
        yield from describe(f"{words} {name}", child)


def usage(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).strip("[].") + ("..." if parameter.nargs < 0 else "")
        return name if parameter.required else f"[{name}]"
    name = "|".join([min(parameter.opts, key=len), *parameter.secondary_opts])
    default = getattr(parameter.default, "value", parameter.default)
    option = (
        name
        if parameter.is_flag
        else f"{name}={default or '…'}"
        if name.startswith("--")
        else f"{name} {default or '…'}"
    )
    return option if parameter.required else f"[{option}]"


if __name__ == "__main__":
    Path(__file__).parent.parent.joinpath("docs", "commands.md").write_text(reference(), encoding="utf-8")
