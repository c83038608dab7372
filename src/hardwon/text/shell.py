"""Reading a shell command line as the programs that it runs. Nothing is executed or expanded.

Hooks import this after every command, so it leaves `typing` alone and compiles a pattern only when it is needed.
"""

import re
from collections import namedtuple
from functools import lru_cache

LONGEST_LINE = 20_000
MOST_JOBS = 100
DEEPEST = 3
"""Shells within shells."""

# Its groups are the quote, the end mark, the rest of the line and the text.
_HERE_DOCUMENT = r"(?ms)<<-?[ \t]*+(['\"]?)(\w{1,40}+)\1([^\n]{0,1000}+)\n(.*?)(?:^[ \t]*+\2\b|\Z)"
_TOKEN = (
    r"(?s)(?P<comment>#[^\n]*)"
    r"|(?P<redirect>[\d&]?>>?(?:&[\d-]|[ \t]*[^\s;&|()]+))"
    r"|(?P<separator>&&|\|\||[;&|\n()])"
    r"""|(?P<word>@'\n.*?\n'@|(?:[^\s;&|()>'"\\$]++|'[^']*+'|"(?:[^"\\]++|\\.)*+"|\$\([^()]*\)|\\.|[^\s;&|()>])+)"""
)
_KEYWORDS = frozenset({"if", "then", "else", "elif", "fi", "do", "done", "while", "until", "{", "}", "!"})

# What may follow a launcher's name before the program. A group is the machine or container that it leads to.
_OPTIONS = r"(?: -\S+)*"
_CONTAINER = r"(?: (?:-[euwv]|--(?:env|user|workdir)) \S+| -\S+)*+ (\S+)(?= )"
_LAUNCHERS = {
    "sudo doas": r"(?: -u \S+| -[EHn])*",  # sudo -E make install
    "env": r"(?: -u \S+| -i)*",
    "time nohup exec": "",
    "command": r"(?! -)",
    "nice": r"(?: -n \d+)?",
    "xargs": r"(?: -[InP] \S+| -\S+)*",
    "timeout gtimeout": r"(?: -[ks] \S+| -\S+)* \S+",  # timeout 60 pytest
    "uv poetry pipenv pdm hatch rye pixi conda": r" run(?: --(?:with|extra|group|python|project|directory) \S+| -\S+)*",
    "mise asdf direnv nix": r" (?:exec|x|develop)(?:(?: \S+){0,2} --)?",  # mise exec -- go test
    "bundle pnpm npm yarn": r" (?:exec|dlx)(?: --)?",
    "npx bunx uvx rtk": _OPTIONS,
    "doppler op infisical dotenv dotenvx aws-vault": r"(?: \S+){0,4}? --",  # doppler run -- make
    "python py": " -m",  # python3 -m pytest
    "docker podman": rf"(?: compose(?: -[fp] \S+)* (?:exec|run)| exec){_CONTAINER}",  # docker exec -it web pytest
    "docker-compose podman-compose": rf"(?: -[fp] \S+)* (?:exec|run){_CONTAINER}",
    "kubectl oc": r"(?: -\S+(?: [^-\s]\S*)?)* (exec)(?: \S+)*? --(?= )",  # kubectl exec api-7 -- ls
    "ssh": r"(?: -[ioplFJ] \S+| -\S+)*+ (?:\S+@)?(\S+)(?= )",  # ssh -p 22 web1 uptime
}
_LAUNCHER = {name: rest for names, rest in _LAUNCHERS.items() for name in names.split()}
_VERSIONED = ("python", "pip", "php", "ruby", "gcc", "g++", "clang", "gradle", "mvn")
_SHELLS = frozenset({"sh", "bash", "zsh", "dash", "cmd", "powershell", "pwsh"})

# Their output is a file, a listing or history.
_READERS = frozenset({
    "ack", "ag", "awk", "bat", "cat", "column", "cut", "diff", "du", "egrep", "fd", "fgrep", "file", "find", "grep",
    "head", "hexdump", "jq", "less", "ls", "man", "more", "nl", "od", "pydoc", "rg", "sed", "sort", "stat", "strings",
    "tac", "tail", "tee", "tr", "tree", "uniq", "wc", "which", "xxd", "yq",
    "dir", "findstr", "gc", "get-childitem", "get-content", "select-object", "select-string", "type",
})  # fmt: skip
_GIT_READERS = frozenset(
    {"blame", "branch", "diff", "grep", "log", "ls-files", "ls-tree", "reflog", "shortlog", "show", "status"}
)
_QUIET = frozenset(
    {":", "[", "[[", "cd", "echo", "exit", "export", "for", "popd", "printf", "pushd", "pwd", "set", "sleep", "test"}
    | {"true", "set-location", "write-host", "write-output"}
)


class Job(namedtuple("Job", "program arguments setting writes piped script host typed", defaults=["", ""])):
    """One program that a command line runs."""

    __slots__ = ()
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
    host: str
    """The machine or container in which it runs, if that is another."""
    typed: str
    """As it stands in the line, with its quotes and redirections. The jobs of `bash -c` or `ssh` share that one's."""

    @property
    def text(self) -> str:
        return " ".join((self.program, *self.arguments))

    @property
    def tool(self) -> str:
        """The program whatever its version or wrapper: `python` of `python3.12`, `gradle` of `gradlew`."""
        name = self.program.removesuffix(".bat").removesuffix(".cmd")
        name = name.removesuffix("w").rstrip("0123456789.").removesuffix("-")
        return name if name in _VERSIONED else self.program


@lru_cache(maxsize=256)
def jobs_of(command: str) -> tuple[Job, ...]:
    """The jobs of a command line, in order, with those of `bash -c` and `ssh` in their place."""
    return tuple(_jobs(command, DEEPEST)[-MOST_JOBS:])


def readers(command: str) -> tuple[Job, ...]:
    """The jobs that print files, listings or history, if the command does nothing else: `cd src && cat a.py | head`."""
    jobs = [job for job in jobs_of(command) if job.writes or job.program.lower() not in _QUIET]
    return tuple(jobs) if all(map(_reads, jobs)) and not any(map(_is_own_script, jobs_of(command))) else ()


def only_reads(command: str) -> bool:
    return bool(readers(command))


def _is_own_script(job: Job) -> bool:
    """`./test` is not the shell's `test`."""
    return job.typed.startswith("./")


def _reads(job: Job) -> bool:
    program, arguments = job.program.lower(), job.arguments
    if job.writes:
        return False
    if program == "git":
        return not _GIT_READERS.isdisjoint(arguments[:3])
    if program == "gh":
        return arguments[:1] in (("issue",), ("api",), ("search",)) or arguments[:2] in (("pr", "view"), ("pr", "diff"))
    if program in ("sed", "yq") and any(word.startswith(("-i", "--in")) for word in arguments):
        return False
    return (program in _READERS and "-delete" not in arguments) or arguments[:1] == ("--explain",)


def _jobs(command: str, depth: int) -> list[Job]:
    line, bodies = command[:LONGEST_LINE], []
    if "<<" in line:
        bodies = [found.group(4) for found in re.finditer(_HERE_DOCUMENT, line)]
        line = re.sub(_HERE_DOCUMENT, r" << \3", line)
    line = line.replace("\\\n", " ").replace(" `\n", " ") + "\n"
    jobs: list[Job] = []
    words: list[str] = []
    writes, piped, script, start, end = False, False, "", -1, 0
    for token in re.finditer(_TOKEN, line):
        text, kind = token.group(), token.lastgroup
        if kind == "separator":
            if words and (job := _job(words, writes, piped, script, line[start:end])):
                jobs += _opened(job, depth)
            words, writes, piped, script, start = [], False, text == "|" or (piped and not words), "", -1
        elif kind == "redirect":
            writes, end = writes or not _is_scratch(text), token.end()
        elif kind == "word" and (words or text not in _KEYWORDS):
            if "<<" in text and bodies:
                script += bodies.pop(0)
            if text != "<<":
                words.append(_unquoted(text))
            start, end = token.start() if start < 0 else start, token.end()
    return jobs


def _is_scratch(target: str) -> bool:
    low = target.lower()
    return ">&" in low or "/dev/" in low or low.endswith((".log", ".out", ">nul", "> nul", "$null"))


def _unquoted(word: str) -> str:
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" and word.count(word[0]) == 2:
        return word[1:-1]
    return word.replace('"', "").replace("'", "")


def _opened(job: Job, depth: int) -> list[Job]:
    """What a shell is told to run. `_job` leaves a whole remote command line as the script of `sh`."""
    inner = _jobs(job.script, depth - 1) if job.program.lower() in _SHELLS and job.script and depth else []
    return [
        one._replace(setting=job.setting + one.setting, host=one.host or job.host, typed=job.typed) for one in inner
    ] or [job]


def _job(words: list[str], writes: bool, piped: bool, script: str, typed: str) -> Job | None:
    setting: list[str] = []
    start, host = 0, ""
    while start < len(words):
        name, equals, _ = words[start].partition("=")
        if host and start == len(words) - 1 and " " in words[start]:
            return Job("sh", (), tuple(setting), writes, piped, words[start], host, typed)
        if equals and name.isidentifier():
            setting.append(words[start])
            start += 1
        elif launcher := _launcher(words[start : start + 16]):
            setting.append(launcher.group())
            start += len(launcher.group().split())
            host = launcher.group(1) if launcher.lastindex else host
        else:
            break
    if start >= len(words):
        return None
    folder, _, program = words[start].replace("\\", "/").rpartition("/")
    program, arguments = program.removesuffix(".exe"), tuple(words[start + 1 :])
    if folder.strip("."):
        setting.append(folder.removeprefix("./") + "/")
    writes = writes or (program == "tee" and not any(_is_scratch(word) or "/tmp/" in word for word in arguments))
    return Job(program, arguments, tuple(setting), writes, piped, script + _inline(program, arguments), host, typed)


def _inline(program: str, arguments: tuple[str, ...]) -> str:
    if program.lower() in ("cmd", "powershell", "pwsh"):
        marks = (index for index, word in enumerate(arguments) if word.lower() in ("/c", "-c", "-command"))
        return " ".join(arguments[next(marks, len(arguments)) + 1 :])
    if arguments[1:] and arguments[0] in ("-c", "-e", "-lc", "-ec"):
        is_name = all(character.isalnum() or character in "_,./-" for character in arguments[1])  # tox -e lint
        return "" if is_name and program not in _SHELLS else arguments[1]
    return ""


def _launcher(words: list[str]) -> re.Match[str] | None:
    rest = _LAUNCHER.get(words[0].rpartition("/")[2].rstrip("0123456789."))
    if rest is None:
        return None
    # A quoted word must stay one word, or what the match covers could not be counted.
    text = " ".join("_".join(word[:200].split()) or "_" for word in words)
    return re.match(rf"\S++{rest}(?= |$)", text)
