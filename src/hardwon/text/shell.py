"""Reading a shell command line as the programs that it runs. Nothing is executed or expanded."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_LINE = 20_000
MOST_JOBS = 100
DEEPEST = 3
"""Shells within shells."""

HERE_DOCUMENT = r"(?ms)<<-?[ \t]*+(['\"]?)(\w{1,40}+)\1([^\n]{0,1000}+)\n(.*?)(?:^[ \t]*+\2\b|\Z)"
"""Its groups are the quote, the end mark, the rest of the line and the text."""
_HEREDOC = re.compile(HERE_DOCUMENT)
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
_REMOTE = re.compile(
    r"""(?: (?:docker|podman)(?:[\ -]compose(?:\ -[fp]\ \S+)*\ (?:exec|run)|\ exec)
            (?:\ (?:-[euwv]|--(?:env|user|workdir))\ \S+|\ -\S+)*+\ (\S+)         # docker compose exec -T web pytest
          | (?:kubectl|oc)(?:\ -\S+(?:\ [^-\s]\S*)?)*\ (exec)(?:\ \S+)*?\ --      # kubectl exec api-7 -- ls
          | ssh(?:\ -[ioplFJ]\ \S+|\ -\S+)*+\ (?:\S+@)?(\S+)                      # ssh -p 22 web1 uptime
        )\ """,
    re.X,
)
_VERSIONED = re.compile(r"(python|pip|php|ruby|gcc|g\+\+|clang|gradle|mvn)(?:w|-?[\d.]+)")
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})


class Job(NamedTuple):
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
    host: str = ""
    """The machine or container in which it runs, if that is another."""

    @property
    def text(self) -> str:
        return " ".join((self.program, *self.arguments))

    @property
    def tool(self) -> str:
        """The program whatever its version or wrapper: `python` of `python3.12`, `gradle` of `gradlew`."""
        found = _VERSIONED.fullmatch(self.program)
        return found[1] if found else self.program


@lru_cache(maxsize=256)
def jobs_of(command: str) -> tuple[Job, ...]:
    """The jobs of a command line, in order, with those of `bash -c` and `ssh` in their place."""
    return tuple(_jobs(command, DEEPEST)[-MOST_JOBS:])


def _jobs(command: str, depth: int) -> list[Job]:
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
                words.append(_unquoted(text))
        elif token.lastgroup == "redirect":
            writes = writes or not _SCRATCH.search(text)
        elif token.lastgroup == "separator":
            if job := _job(words, writes, piped, script):
                jobs += _opened(job, depth)
            words, writes, piped, script = [], False, text == "|", ""
    return jobs


def _unquoted(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" and word.count(word[0]) == 2:
        return word[1:-1]
    return word.replace('"', "").replace("'", "")


def _opened(job: Job, depth: int) -> list[Job]:
    """What a shell is told to run. `_job` leaves a whole remote command line as the script of `sh`."""
    inner = _jobs(job.script, depth - 1) if job.program in _SHELLS and job.script and depth else []
    return [one._replace(setting=job.setting + one.setting, host=one.host or job.host) for one in inner] or [job]


def _job(words: list[str], writes: bool, piped: bool, script: str) -> Job | None:
    setting: list[str] = []
    start, host = 0, ""
    while start < len(words):
        word = words[start]
        if word in _KEYWORDS:
            start += 1
        elif _ASSIGNMENT.match(word):
            setting.append(word)
            start += 1
        elif launcher := _launcher(words[start : start + 16]):
            setting.append(launcher.group().strip())
            start += len(launcher.group().split())
            host = launcher.group(launcher.lastindex) if launcher.lastindex else host
        else:
            break
    if start >= len(words):
        return None
    if host and start == len(words) - 1 and " " in words[start]:
        return Job("sh", (), tuple(setting), writes, piped, words[start], host)
    folder, _, program = words[start].replace("\\", "/").rpartition("/")
    arguments = tuple(words[start + 1 :])
    if folder.strip("."):
        setting.append(folder.removeprefix("./") + "/")
    inline = arguments[:1] in (("-c",), ("-e",), ("-lc",), ("-ec",))
    if inline and arguments[1:] and not re.fullmatch(r"[\w,./-]+", arguments[1]):  # `tox -e lint` is no code
        script += arguments[1]
    writes = writes or (program == "tee" and not any(_SCRATCH.search(word) or "/tmp/" in word for word in arguments))
    return Job(program.removesuffix(".exe"), arguments, tuple(setting), writes, piped, script, host)


def _launcher(words: list[str]) -> re.Match[str] | None:
    # A quoted word must stay one word, or what the match covers could not be counted.
    text = " ".join(words)
    if len(text.split()) != len(words) or "" in words:
        text = " ".join("_".join(word[:200].split()) or "_" for word in words)
    return _LAUNCHER.match(text) or _REMOTE.match(text)
