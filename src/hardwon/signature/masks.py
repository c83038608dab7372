"""Masking what varies between two runs of one failure, and keeping what tells two failures apart."""

import re
from itertools import pairwise

from hardwon.signature.lines import plain, shown, without_label
from hardwon.signature.rules import SYSTEM

DIGITS = tuple("0123456789")

# (lower-case texts of which the line must hold one, pattern, replacement, example), applied in order.
SPELLINGS = (
    (("command not found: ",), r".*command not found: (\S+)", r"\1: command not found", "zsh:1: command not found: go"),
    (
        (" not found",),
        r"^\S+: (?:(?:line )?\d+: )?(\S+): (?:command )?not found",
        r"\1: command not found",
        "sh: 1: go: not found",
    ),
    ((": line ",), r"^\S+: line \d+: +(?:\d+ )?", "", "run.sh: line 9: 2801 Killed"),
    ((":",), r"^(\S*(?:file|[>\])]|-e)):\d+(?::\d+)?(?=:)|^\d+:\d+ |^- ", r"\1", "Makefile:12: *** missing separator"),
    (
        (" => {",),
        r'^\w+: \[(?>.*?[!)] => \{)(?=.*?("msg": "(?:\\.|[^"\\])*+"))(?=.*?( "stderr": "(?:\\.|[^"\\])*+"))?.*',
        r"FAILED! \1\2",
        'fatal: [web1]: FAILED! => {"msg": "no"}',
    ),
    (("━",), r" ?━+", "", "a.ts format ━━━━"),
    (("....",), r"\.{4,}", " ", "ruff.....Failed"),
    (("make[",), r"make\[\d+\]", "make", "make[2]: ***"),
    (("*** [",), r"\*\*\* \[\S+:\d+: ", "*** [", "make: *** [Makefile:12: all] Error 1"),
    (("[*] ",), r"\[\*\] ", "", "F401 [*] `os` imported but unused"),
    (("___",), r"^_+ (.*) _+$", r"\1", "____ test_pay ____"),
)

# Every one of these is about digits.
NUMBERS = (
    (
        ("-",),
        r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b",
        "<id>",
        "id 123e4567-e89b-12d3-a456-426614174000",
    ),
    (
        ("20",),
        r"(?<!\d)20\d\d[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_-]\d\d[\d:_.,]*(?:Z| ?[+-]\d\d:?\d\d)?)?",
        "<time>",
        "at 2026-03-02T09:00:00Z",
    ),
    (
        ("20",),
        r"\b(?:[A-Z][a-z]{2},? +){1,2}\d\d? (?:[A-Z][a-z]{2} )?(?=\d\d)(?:20\d\d|[\d:]{8}(?: [A-Z]+)? 20\d\d)",
        "<time>",
        "Mon, 02 Mar 2026",
    ),
    ((":",), r"^[EWIF]\d{4} [\d:.]+ +\d+|(?<![\w:.])\d\d?:\d\d:\d\d(?:[.,]\d+)?", "<time>", "E0302 09:00:00.123 81"),
    ((":",), r"(?<![\w.:>/-])\d+:\d+(?:-\d+)?(?![\w.]|:\d)", "<n>", "Unexpected token (12:5)"),
    (("0x",), r"\b0x(?![8cC][0-9a-fA-F]{7}\b)[0-9a-fA-F]{3,}|(?<=\+)0x\w+", "<address>", "at 0x7ffe3a10"),
    (("127.0.0.1", "::1"), r"127\.0\.0\.1|\[::1\]|::1\b", "localhost", "127.0.0.1:5432"),
    ((".",), r"(?<![\w.=@-])(?!192\.168\.)\d{1,3}(?:\.\d{1,3}){3}(?![\w]|\.\d)", "<ip>", "10.42.0.17:5432"),
    (
        ("line", "col", "char", "pos", "offset", "row", "byte", "pid", "proc", "thread", "gorou", "attempt", "seed"),
        r"(?i)\b(lines?|col(?:umn)?|char(?:acter)?|pos(?:ition)?|offset|row|byte|p?pid|process|thread|goroutine"
        r"|attempt|seed)([ :=#]+)\d+(?:[-:/]\d+)*\b",
        r"\1\2<n>",
        "line 12",
    ),
    (("(x",), r"\(x\d+ over ", "(", "BackOff (x3 over 9m)"),
    (("hunk #",), r"#\d+ FAILED at \d+", "FAILED", "Hunk #1 FAILED at 12."),
    (("]", ")"), r"(?<=\w)\[[\d:]+\](?=[: ])|(?<!\S)\[\d+\]|(?<=' )\(\d+\)|(?<=node):\d+(?=\))", "<pid>", "sshd[812]:"),
    (
        ("s", "m", "b", "%"),
        r"(?<![\w.'\"-])(?:\d+[hm])*\d+(?:\.\d+)?(?: ?(?:[mµnu]?s|secs?|(?:milli)?seconds?|m|min(?:ute)?s?|[kKMG]i?B"
        r"|bytes)\b|%)",
        "<amount>",
        "after 30.1s",
    ),
    (
        (" ",),
        r"(?<![\w.:])\d+ (?=(?:errors?|warnings?|tests?|files?|times|attempts|retries|more|passed|failed|problems?"
        r"|packages?)\b|\(<amount> ago)",
        "<n> ",
        "after 3 attempts",
    ),
)

# These stay whole: they are the same on every machine, and the folder is part of the meaning.
SYSTEM_FOLDERS = ("/etc/", "/dev/", "/bin/", "/sbin/", "/usr/bin/", "/var/log/", "/api/", "/apis/", "/v1/", "/v2/")
CHECKOUT_PARENTS = (
    "code", "home", "projects", "repos", "src", "users", "work", "workspace", "workspaces", "worktrees",
)  # fmt: skip
# A file's own folder is kept if it cannot be the checkout: `api/.env` is not `web/.env`.
SUBFOLDERS = (
    "api", "web", "frontend", "backend", "client", "server", "config", "conf", "dist", "docs", "public", "scripts",
    "test", "tests", "staging", "prod", "production",
)  # fmt: skip
PACKAGE_PARENTS = ("packages", "crates", "modules", "node_modules", "site-packages", "charts", "roles", "cmd")
TEMPORARY_FOLDERS = ("tmp", "T", "Temp", "temp", "_temp")
SHARED_NAMES = ("index.", "__init__.", "mod.")
POD_LETTERS = frozenset("bcdfghjklmnpqrstvwxz2456789")
HEX = frozenset("0123456789abcdef")
FIRST_EPHEMERAL_PORT = 32768


def normalise(line: str) -> str:
    """One line without its colour, CI prefix, times, folders, process ids, line numbers, hashes and pod suffixes."""
    line = " ".join(without_label(shown(plain(line))).split())
    for curly, straight in ("‘'", "’'", '“"', '”"'):
        line = line.replace(curly, straight)
    line = _apply(SPELLINGS, line)
    if "/" in line or "\\" in line:
        line = re.sub(
            r"(?<![\w/.:@~\\-])(?:file://|[A-Za-z]:|~|\.\.?)?(?!// ?\w*(?![\w/.]))[/\\][^\s'\"`:,;()\[\]<>]+"
            r"((?::\d+){1,2}(?![\w/]))?",
            _mask_path,
            line,
        )
    numbered = any(digit in line for digit in DIGITS)
    if numbered:
        line = re.sub(
            r"(?:[\w.@+-]*+/)*+([\w.+-]+\.[A-Za-z]\w{0,7})(?::\d+(?::\d+)?(?![\w/])|:?[(\[]\d+(?:, ?\d+)*[)\]])",
            _mask_place,
            line,
        )
        line = _apply(NUMBERS, line)
    if numbered or "-" in line:
        line = re.sub(r"[A-Za-z0-9]+(?:-[a-z0-9]+)*", _mask_word, line)
    return line


def _apply(rules: tuple[tuple[tuple[str, ...], str, str, str], ...], line: str) -> str:
    low = line.lower()
    for needles, pattern, replacement, _ in rules:
        if any(needle in low for needle in needles):
            line = re.sub(pattern, replacement, line)
    return line


def _mask_path(found: re.Match[str]) -> str:
    """Of a path on this machine only the last name or two are the same on the next."""
    path = found[0].replace("\\", "/")
    if found[1]:  # a place in a file
        return path.removesuffix(found[1]).rpartition("/")[2]
    if path.startswith("."):
        return path.removeprefix("./")
    if path.startswith(SYSTEM_FOLDERS) or found[0].startswith("\\"):
        return found[0]
    *folders, name = path.rstrip("/").split("/")
    parent = folders[-1] if folders else ""
    if parent in TEMPORARY_FOLDERS and re.search(
        r"tmp[.\w]{6}|(?=[^\W_]{6})[a-z]*(?:\d+[A-Za-z]|[a-z][A-Z]|[A-Z]\w?[A-Z\d])", name
    ):
        return "<temporary>"
    if "." not in name.rstrip(".") and _is_checkout(folders, name, found.string.lower()):
        return "<folder>"
    telling = name.startswith(SHARED_NAMES) or parent in SUBFOLDERS or "".join(folders[-2:-1]) in PACKAGE_PARENTS
    return f"{parent}/{name}" if telling else name


def _is_checkout(folders: list[str], name: str, line: str) -> bool:
    """Whether a folder is where the project lies. In doubt, one that the system complains of is kept."""
    grandparent, parent = (folder.lower() for folder in ["", "", *folders][-2:])
    if name.lower() == parent or (parent in CHECKOUT_PARENTS and len(folders) < 5):
        return True
    likely = parent in ("dev", "git", "github") or grandparent in ("home", "users") or parent.isdigit()
    return (likely or _is_random(parent)) and not any(words in line for words in SYSTEM)


def _mask_place(found: re.Match[str]) -> str:
    """`src/a.py:12:3` is a place in a file, but `db.example.com:5432` is a host and its port."""
    is_host = found[1].rpartition(".")[2] in ("com", "org", "net", "io", "dev", "local", "internal", "svc", "lan")
    return found[0] if is_host else found[1]


def _mask_word(found: re.Match[str]) -> str:
    word = found[0]
    before = found.string[max(found.start() - 12, 0) : found.start()].lower()
    if word.isdigit():
        return _mask_number(word, before)
    first, *rest = word.split("-")
    if rest and _is_pod_suffix(rest, found.string):
        rest = [*(part for part in rest[:-1] if len(part) < 8 or not POD_LETTERS.issuperset(part)), "<pod>"]
    return "-".join(["<id>" if _is_random(first) else first, *("<id>" if _is_random(part) else part for part in rest)])


def _is_pod_suffix(parts: list[str], line: str) -> bool:
    """Kubernetes adds five letters and digits without vowels. So does `php-pgsql`, hence the second test."""
    suffix = parts[-1]
    if len(suffix) != 5 or suffix.isdigit() or not POD_LETTERS.issuperset(suffix):
        return False
    return not "".join(parts[-2:]).isalpha() or "pod" in line.lower()


def _mask_number(number: str, before: str) -> str:
    """Short numbers are statuses, errnos and well-known ports. Long ones are ids, unless they are called a code."""
    if len(number) < 5 or (
        len(number) < 7 and before.rstrip(" :=#[('\"").endswith(("code", "error", "errno", "state", "ora-"))
    ):
        return number
    is_port = before.endswith((":", "port ", "port=", "port: "))
    return number if is_port and len(number) == 5 and int(number) < FIRST_EPHEMERAL_PORT else "<n>"


def _is_random(word: str) -> bool:
    """Hashes and generated names, but not `psycopg2`, `TS2339` or `Base64Encoder`."""
    digits = sum(map(str.isdigit, word))
    if len(word) < 6 or not digits or word.startswith("0x"):
        return False
    if HEX.issuperset(word):
        return len(word) >= 7 or digits == 6
    changes = sum(a.isdigit() != b.isdigit() for a, b in pairwise(word))
    return digits >= 8 or (changes >= 5 and len(word) >= 8)
