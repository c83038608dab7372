"""Reading a shell command line as the programs that it runs. Nothing is executed or expanded."""

import re
from functools import lru_cache

from msgspec import Struct

LONGEST_LINE = 20_000

_HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w{1,40}+)\1([^\n]{0,1000}+)\n(.*?)(?:^[ \t]*\2\b|\Z)", re.S | re.M)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<redirect>(?:\d|&)?>>?(?:&[\d-]|[ \t]*[^\s;&|()]+))
      | (?P<separator>&&|\|\||[;&|\n()])
      | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^()]*\)|\\.|[^\s;&|()>])+)""",
    re.X | re.S,
)
_SCRATCH = re.compile(r"&[\d-]$|/dev/|\.(?:log|out)\b|>\s*nul$", re.I)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "do", "done", "while", "until", "{", "}", "!"})
_LAUNCHER = re.compile(
    r"""(?: sudo(?:\ -[EHn])*                                           # sudo -E make install
          | env(?:\ -u\ \S+|\ -i)* | time | nice | nohup | exec | xargs(?:\ -\S+)*
          | g?timeout\ \S+                                              # timeout 60 pytest
          | (?:uv|poetry|pipenv|pdm|hatch|rye|pixi|conda)\ run(?:\ --(?:with|extra|group|python)\ \S+|\ -\S+)*
          | (?:mise|asdf|direnv|nix)\ (?:exec|x|develop)(?:(?:\ \S+){0,2}\ --)?   # mise exec -- go test
          | (?:bundle|pnpm|npm|yarn)\ (?:exec|dlx)(?:\ --)?
          | (?:npx|bunx|uvx|rtk)(?:\ -\S+)*
          | (?:doppler|op|infisical|dotenvx?|aws-vault)(?:\ \S+){0,4}?\ --     # doppler run -- make
          | (?:\S*/)?(?:python[\d.]*|py)\ -m                            # python3 -m pytest
        )(?:\ |$)""",
    re.X,
)


class Job(Struct, frozen=True):
    """One program that a command line runs."""

    program: str
    """Without its folder."""
    arguments: tuple[str, ...]
    setting: tuple[str, ...]
    """What stands before the program: variables, launchers such as `sudo` or `uv run`, and its folder."""
    writes: bool
    """Its output goes into a file that is no log."""
    piped: bool
    """It reads the output of the job before it."""
    script: str
    """The here-document or the inline code (`-c`, `-e`) that it is given."""

    @property
    def text(self) -> str:
        return " ".join((self.program, *self.arguments))


@lru_cache(maxsize=256)
def jobs_of(command: str) -> tuple[Job, ...]:
    """The jobs of a command line, in order."""
    bodies = [found.group(4) for found in _HEREDOC.finditer(command[:LONGEST_LINE])]
    line = _HEREDOC.sub(r" << \3", command[:LONGEST_LINE]).replace("\\\n", " ")
    jobs: list[Job] = []
    words: list[str] = []
    writes, piped, script = False, False, ""
    for token in _TOKEN.finditer(line + "\n"):
        text = token.group()
        if token.lastgroup == "word":
            if "<<" in text and bodies:
                script += bodies.pop(0)
            if text != "<<":
                words.append(text.replace('"', "").replace("'", ""))
        elif token.lastgroup == "redirect":
            writes = writes or not _SCRATCH.search(text)
        elif token.lastgroup == "separator":
            if job := _job(words, writes, piped, script):
                jobs.append(job)
            words, writes, piped, script = [], False, text == "|", ""
    return tuple(jobs)


def _job(words: list[str], writes: bool, piped: bool, script: str) -> Job | None:
    setting: list[str] = []
    start = 0
    while start < len(words):
        word = words[start]
        if word in _KEYWORDS:
            start += 1
        elif _ASSIGNMENT.match(word):
            setting.append(word)
            start += 1
        elif launcher := _LAUNCHER.match(" ".join(words[start : start + 8])):
            setting.append(launcher.group().strip())
            start += len(launcher.group().split())
        else:
            break
    if start >= len(words):
        return None
    folder, _, program = words[start].replace("\\", "/").rpartition("/")
    arguments = tuple(words[start + 1 :])
    if folder.strip("."):
        setting.append(folder + "/")
    if arguments[:1] in (("-c",), ("-e",)):
        script += " ".join(arguments[1:2])
    writes = writes or (program == "tee" and not any(_SCRATCH.search(word) or "/tmp/" in word for word in arguments))
    return Job(program.removesuffix(".exe"), arguments, tuple(setting), writes, piped, script)
