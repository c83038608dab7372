"""A project in which one failure was fixed, for the tests of hooks and MCP."""

import sys
from pathlib import Path

from support.transcripts import ClaudeCode

MEM = str(Path(sys.executable).with_name("mem"))
RULE = "Never commit directly to main, always open a pull request."
OTHER_RULE = "Always install the dependencies with pnpm, not npm."


def missing(module="toml", folder="/home/dev/shop", line=3):
    return (
        f'Traceback (most recent call last):\n  File "{folder}/run.py", line {line}, in <module>\n'
        f"ModuleNotFoundError: No module named '{module}'"
    )


def fixed(folder, module="toml", name="fixed"):
    talk = ClaudeCode(name, cwd=str(folder)).user(RULE).agent("Understood.").user(OTHER_RULE).agent("Understood.")
    talk.shell("python run.py", missing(module), 1).shell(f"pip install {module}").shell("python run.py", "ok")
    return talk.agent("It runs now.")


def repository(folder, remote):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git/config").write_text(f'[remote "origin"]\n\turl = {remote}\n', encoding="utf-8")
    return folder
