"""The command by which an agent starts hardwon."""

import os
import re
import shlex
import shutil
import sys
import sysconfig

from msgspec import Struct

from hardwon.agents.registry import AGENTS
from hardwon.home import default_home

_MOVE_THE_STORE = ("MEM_HOME", "XDG_DATA_HOME")
_MOVE_THE_MODEL = ("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME")


class Launcher(Struct, frozen=True):
    """An absolute program, since agents often run with a bare PATH, and the store if it is not the default one."""

    program: tuple[str, ...]
    home: str = ""
    models: dict[str, str] = {}
    """The variables that say where the model is. Some agents pass an MCP server next to none of their own."""

    def variables(self) -> dict[str, str]:
        return self.models | ({"MEM_HOME": self.home} if self.home else {})

    def hook(self, agent: str) -> list[str]:
        return [*self.program, "hook", agent, *(("--home", self.home) if self.home else ())]


def this_launcher() -> Launcher:
    script = shutil.which("mem", path=sysconfig.get_path("scripts"))
    program = (os.path.abspath(script),) if script else (sys.executable, "-P", "-m", "hardwon")
    models = {name: value for name in _MOVE_THE_MODEL if (value := os.environ.get(name))}
    return Launcher(program, default_home() if any(map(os.environ.get, _MOVE_THE_STORE)) else "", models)


def shell_line(words: list[str], *, powershell: bool = False, windows: bool = sys.platform == "win32") -> str:
    """On Windows an agent may use cmd, Git Bash or PowerShell. All read forward slashes and double quotes."""
    if not windows:
        return shlex.join(words)
    words = [word.replace("\\", "/") for word in words]
    line = " ".join(word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"' for word in words)
    return f"& {line}" if powershell else line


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
    return program in ("mem", "mem.exe", "hardwon") and words[at + 1] in AGENTS
