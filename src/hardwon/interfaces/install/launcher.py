"""The command by which an agent starts hardwon."""

import os
import re
import shlex
import shutil
import sys
import sysconfig

from msgspec import Struct

from hardwon.home import default_home


class Launcher(Struct, frozen=True):
    """An absolute program, since agents often run with a bare PATH, and the store if it is not the default one."""

    program: tuple[str, ...]
    home: str = ""

    def hook(self, agent: str) -> list[str]:
        return [*self.program, "hook", agent, *(("--home", self.home) if self.home else ())]


def this_launcher() -> Launcher:
    script = shutil.which("mem", path=sysconfig.get_path("scripts"))
    program = (os.path.abspath(script),) if script else (sys.executable, "-P", "-m", "hardwon")
    return Launcher(program, default_home() if os.environ.get("MEM_HOME") else "")


def shell_line(words: list[str], *, windows: bool = sys.platform == "win32") -> str:
    """On Windows an agent may use cmd or Git Bash. Both read forward slashes and double quotes."""
    if not windows:
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    return " ".join(word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"' for word in words)


def is_our_hook(command: object) -> bool:
    """Whether a hook's command line runs `mem hook`, from wherever it was installed."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    if "hook" not in words[1:-1]:
        return False
    at = words.index("hook", 1)
    program = re.split(r"[/\\]", words[at - 1])[-1].lower()
    return program in ("mem", "mem.exe", "hardwon") and words[at + 1] in ("claude-code", "codex")
