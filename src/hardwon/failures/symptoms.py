"""Saying a failure the way a person would, so that a description in plain words meets its case.

Cases and questions go through the same `describe`. The tables hold general vocabulary for errors and tools.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

from hardwon.failures.types import KnownFix
from hardwon.signature import normalise
from hardwon.text.plain import clip, one_line
from hardwon.text.shell import jobs_of

MOST_KINDS = 2
_FRAMING = frozenset({"cd", "echo", "true", "source", ".", "export"})

# (how a tool or a question says it, the words that stand for it, example)
KINDS = (
    (
        r"\bimporting\b|modulenotfound|no module named|cannot find (?:module|package)|module_not_found"
        r"|no required module|unresolved import|cannot load such|classnotfound|can't locate",
        "cannot import a missing package or library",
        "No module named 'yaml'",
    ),
    (
        r"cannot import name|no exported member|provide an export",
        "an imported name is gone from its module",
        "cannot import name 'x'",
    ),
    (
        r"command not found|is not recognized as|executable file not found|sh: \d+: \S+: not found",
        "a program is not installed or not on the path",
        "jq: command not found",
    ),
    (
        r"no matching (?:distribution|version|package)|unable to locate package"
        r"|could not find a (?:version|package)|eresolve|unmet dep|could not resolve dep",
        "a dependency cannot be found or installed",
        "No matching distribution",
    ),
    (
        r"undefined (?:reference|symbol)|cannot find -l|shared (?:object|librar)",
        "linking fails, a library is missing",
        "undefined reference to `cos'",
    ),
    (r"\.h(?:pp)?'?: no such file|\.h(?:pp)?' file not found", "a header is missing", "zlib.h: No such file"),
    (r"no such file|enoent|filenotfound|no rule to make", "a file or folder is missing, does not exist", "ENOENT"),
    (
        r"not allowed|permission denied|eacces|eperm|not permitted|read-only file",
        "not allowed, no permission or access",
        "Permission denied",
    ),
    (
        r"\b40[13]\b|unauthori[sz]ed|forbidden|authentication fail|access ?denied|invalid (?:token|credentials)",
        "login or credentials are rejected, not authorised",
        "401 Unauthorized",
    ),
    (r"already in use|eaddrinuse|port is already", "the port is taken by another process", "EADDRINUSE"),
    (
        r"connection refused|econnrefused|(?:failed|unable|could not|cannot|couldn't) (?:to )?connect|was refused",
        "cannot connect, the server is down or not listening",
        "ECONNREFUSED",
    ),
    (r"connection reset|econnreset|hang up|broken pipe|empty reply", "the connection is dropped", "socket hang up"),
    (
        r"could not resolve host|no such host|\benotfound|name or service not|name resolution",
        "the host name does not resolve, DNS",
        "no such host",
    ),
    (r"timed? ?out|deadline exceeded", "hangs, too slow, times out", "context deadline exceeded"),
    (r"certificate|x509|\bssl|\btls\b", "a TLS certificate is not trusted, HTTPS", "x509: unknown authority"),
    (r"no space left|enospc|quota exceeded", "the disk is full", "No space left on device"),
    (r"out of memory|oomkill|memoryerror|heap space", "runs out of memory", "OOMKilled"),
    (r"segmentation fault|sigsegv|bus error", "crashes on a bad memory access", "Segmentation fault"),
    (
        r"nonetype|nullpointer|nil pointer|of (?:undefined|null)|nil:nilclass|over null",
        "a value is null or missing",
        "'NoneType' object",
    ),
    (r"keyerror|undefined key|key not found", "a key or field is missing", "KeyError: 'sku'"),
    (
        r"no such (?:table|column)|(?:relation|column) \S+ does not exist|unknown column",
        "the database schema lacks a table or column, migration",
        "no such table: users",
    ),
    (
        r"is locked|could not (?:get|acquire)|acquiring the \w+ lock|\.lock\b.*exists|deadlock",
        "a lock is held by another process, stuck",
        "database is locked",
    ),
    (r"already exists|eexist|duplicate|unique constraint", "it already exists, a duplicate", "already exists"),
    (
        r"undefined:|not defined|undeclared|cannot find (?:name|symbol|value)|not a member of"
        r"|unbound variable|was not declared",
        "a name or variable is unknown or not set",
        "undefined: cfg",
    ),
    (r"unused|not used|never (?:used|read)", "something is unused", "imported but unused"),
    (
        r"not assignable|incompatible type|mismatched types|cannot use .* as",
        "the types do not match",
        "mismatched types",
    ),
    (
        r"syntax ?error|parse error|unexpected (?:token|end)|unterminated|decodeerror",
        "malformed, cannot be parsed",
        "SyntaxError",
    ),
    (r"reformat|be formatted|code style", "the code is not formatted", "Would reformat: a.py"),
    (r"merge conflict", "merging conflicts", "CONFLICT (content): Merge conflict in a"),
    (r"non-fast-forward|fetch first", "the push is rejected, the remote has newer commits", "(fetch first)"),
    (r"imagepull|pull access|manifest unknown", "the container image cannot be pulled", "ImagePullBackOff"),
    (r"crashloop", "the pod keeps crashing and restarting", "CrashLoopBackOff"),
    (r"\b429\b|rate limit", "too many requests, throttled", "429 Too Many Requests"),
    (r"\b50[0234]\b", "the server has an error or is unavailable", "503 Service Unavailable"),
    (
        r"unknown (?:flag|option)|unrecogni[sz]ed (?:option|argument)|(?:invalid|illegal) option",
        "a command-line option is wrong",
        "unknown flag: --json",
    ),
)

TOOLS = {
    "python": "python python3 py",
    "python package install": "pip pip3 uv poetry pipenv conda",
    "python tests": "pytest tox nox unittest",
    "type checker": "mypy pyright ty tsc tsgo",
    "lint": "ruff flake8 pylint eslint biome golangci-lint rubocop shellcheck",
    "node javascript": "node npm pnpm yarn bun deno",
    "javascript tests": "jest vitest mocha playwright",
    "build": "make cmake ninja meson bazel",
    "C C++ compiler": "gcc g++ cc clang clang++",
    "rust": "cargo rustc",
    "java build": "mvn mvnw gradle gradlew javac java",
    "ruby": "ruby bundle rake gem rails rspec",
    "container": "docker podman docker-compose",
    "kubernetes cluster": "kubectl helm kustomize",
    "infrastructure": "terraform tofu pulumi",
    "playbook": "ansible ansible-playbook",
    "service": "systemctl service",
    "database": "psql mysql sqlite3 redis-cli mongosh",
    "HTTP request": "curl wget",
    "remote login": "ssh scp rsync",
    "archive": "tar zip unzip",
}
LANGUAGES = {"c": "C", "cpp": "C++", "cc": "C++", "rs": "Rust", "go": "Go", "ts": "TypeScript", "tsx": "TypeScript",
    "java": "Java", "rb": "Ruby", "tf": "Terraform", "sh": "shell script"}  # fmt: skip
_TOOL_OF = {program: words for words, programs in TOOLS.items() for program in programs.split()}


def task_words(command: str) -> str:
    """The program that does a command's work, with its subcommands: `kubectl rollout status`."""
    jobs = [job for job in jobs_of(command) if not job.piped and job.program not in _FRAMING]
    if not jobs:
        return ""
    arguments = re.sub(r"^(?:-[a-zA-Z] \S+ |--\S+ )*", "", " ".join(jobs[-1].arguments[:8])).split()
    return " ".join((jobs[-1].program, *takewhile(re.compile(r"[a-z][a-z:-]*").fullmatch, arguments[:2])))


def tool_words(error: str, command: str) -> str:
    """What failed, without how: `rust cargo build fails:`."""
    task = task_words(command)
    endings = re.findall(r"\w\.(\w+)\b", error.lower())
    languages = [LANGUAGES[ending] for ending in endings if ending in LANGUAGES][:1]
    return " ".join((*languages, _TOOL_OF.get(task.partition(" ")[0], ""), f"{task} fails:" if task else ""))


def describe_fix(fix: KnownFix) -> str:
    error = "\n".join(map(normalise, fix.error.split("\n")))
    steps = (step.text.partition("\n")[0] for step in fix.steps[:2])
    return describe(error, fix.command, (fix.explanation, *steps))


def describe(error: str, command: str = "", notes: Iterable[str] = ()) -> str:
    """`error` is a failure's normalised lines or a person's own words; `notes` are words about its fix."""
    low = error.lower()
    kinds = [words for pattern, words, _ in KINDS if re.search(pattern, low)][:MOST_KINDS]
    tool = tool_words(error, command)
    said = clip(one_line(re.sub(r"<\w+>", " ", error)), 300)
    return one_line(" ".join((tool, *(f"{kind}." for kind in kinds), said, *(clip(note, 200) for note in notes))))
