"""Reading a shell command line as the programs that it runs. Nothing is executed or expanded."""

import re

from msgspec import Struct

LONGEST_LINE = 20_000

_HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:^[ \t]*\2\b|\Z)", re.S | re.M)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<redirect>(?:\d|&)?>>?(?:&[\d-]|[ \t]*[^\s;&|()]+))
      | (?P<separator>&&|\|\||[;&|\n()])
      | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^()]*\)|\\.|[^\s;&|()>])+)""",
    re.X | re.S,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "do", "done", "while", "until", "{", "}", "!"})
_LAUNCHER = re.compile(
    r"""(?: sudo(?:\ -[EHn])*                                           # sudo -E make install
          | env(?:\ -u\ \S+|\ -i)* | time | nice | nohup | exec | xargs(?:\ -\S+)*
          | g?timeout\ \S+                                              # timeout 60 pytest
          | (?:uv|poetry|pipenv|pdm|hatch|rye|pixi|conda)\ run(?:\ --(?:with|extra|group|python)\ \S+|\ -\S+)*
          | (?:mise|asdf|direnv|nix)\ (?:exec|x|develop)(?:(?:\ \S+){0,2}\ --)?   # mise exec -- go test
          | (?:bundle|pnpm|npm|yarn)\ (?:exec|dlx)(?:\ --)?
          | (?:npx|bunx|uvx)(?:\ -\S+)*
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
    """Its output is redirected into a file that is not scratch."""
    piped: bool
    """It reads the output of the job before it."""

    @property
    def text(self) -> str:
        return " ".join((self.program, *self.arguments))


def jobs_of(command: str) -> tuple[Job, ...]:
    """The jobs of a command line, in order. The bodies of here-documents are left out."""
    line = _HEREDOC.sub(r"\3", command[:LONGEST_LINE]).replace("\\\n", " ")
    jobs: list[Job] = []
    words: list[str] = []
    writes = piped = False
    for token in _TOKEN.finditer(line + "\n"):
        if token.lastgroup == "word":
            words.append(token.group().replace('"', "").replace("'", ""))
        elif token.lastgroup == "redirect":
            writes = writes or not re.search(r"&[\d-]$|/dev/|\.(log|out)\b|>\s*nul$", token.group(), re.I)
        elif token.lastgroup == "separator":
            if job := _job(words, writes, piped):
                jobs.append(job)
            words, writes, piped = [], False, token.group() == "|"
    return tuple(jobs)


def _job(words: list[str], writes: bool, piped: bool) -> Job | None:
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
            folder, _, program = word.replace("\\", "/").rpartition("/")
            if folder.strip("."):
                setting.append(folder + "/")
            return Job(program.removesuffix(".exe"), tuple(words[start + 1 :]), tuple(setting), writes, piped)
    return None
