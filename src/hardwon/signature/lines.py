"""The lines of an output as a terminal would show them, and the shapes of line that never explain a failure."""

import re

from hardwon.text.plain import printable

LONGEST_LINE = 1000

ESCAPES = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][A-Z0-9]|[=>78])"

# What a runner puts before every line: (text the line must hold, pattern, example). Indentation after it is kept.
PREFIXES = (
    ("Z ", r"[^\t]{1,80}\t[^\t]{1,80}\t\ufeff?(?=\d{4}-)", "build\tRun tests\t2026-03-02T09:00:00.1Z "),
    (
        ":",
        r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[\d.,:+Z-]*(?: UTC)?\]?:?(?: |$)",
        "[2026-03-02T09:00:00Z] ",
    ),
    (":", r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ ", "Mar  2 09:00:00 web1 "),
    ("#", r"#\d+ (?:\d+\.\d+ )?", "#12 3.456 "),
    (" | ", r"[a-z][\w.-]*[-_]\d+ +\| ", "api-1  | "),
    ("] ", r"\[(?!error|fatal|warn|err|crit|emerg|alert|debug|rej)[a-z][\w:/.@-]*\] ", "[lint:go] "),
    ("] ", r"\[[\w .-]+/[\w .-]+\] +(?:\| ?)?", "[CI/test-1]   | "),
    ("==", r"==\d+==", "==812=="),
    ("│", r"│(?: |$)", "│ "),
)

ADVICE = (
    "hint:", "help:", "note:", "= help", "= note", "info:", "tip:", "usage:", "see ", "try ", "run with", "re-run",
    "for more ", "to see ", "did you mean", "a complete log", "please ", "learn more", "use `", "(use ", "read more",
    "this is probably not", "this is most likely", "make sure", "if you", "you can", "detail: failing row",
    "> run with", "-> [help", "[help", "require stack", "call stack", "stack backtrace", "stack trace", "stacktrace",
    "traceback (", "during handling of", "the above exception", "in file included", "emitted 'error'", "i ", "to fix",
    "for further", "error details:", "node.js v", "version: ",
)  # fmt: skip


PROGRESS = ("[started]", "[completed]", "[skipped]")


def plain(text: str) -> str:
    """`text` without colour, and with one kind of line ending."""
    if "\x1b" in text:
        text = re.sub(ESCAPES, "", text.replace("\x1b[1G", "\r").replace("\x1b[G", "\r"))
    return text.replace("\r\n", "\n") if "\r" in text else text


def on_screen(text: str) -> str:
    """`text` as a terminal leaves it, which signs as `text` does. Merely dropping control characters would not."""
    text = plain(text)
    return printable("\n".join(map(_overwritten, text.split("\n"))) if "\r" in text else text)


def _overwritten(line: str) -> str:
    return line.rstrip().rpartition("\r")[2]


def shown(line: str) -> str:
    """What is left on the screen of one line, less the runner's prefix, at a bounded length."""
    line = shorten(printable(_overwritten(line))).removeprefix("\ufeff")
    if line.startswith(("travis_time:", "travis_fold:", "##[group]", "##[endgroup]")):
        return ""
    for needle, pattern, _ in PREFIXES:
        if needle in line[:200] and (prefix := re.match(pattern, line)):
            line = line[prefix.end() :]
    return line


def shorten(line: str) -> str:
    """Keep both ends of a long line. Only whole words are kept, since half a secret would escape redaction."""
    if len(line) <= LONGEST_LINE:
        return line
    head, tail = line[: LONGEST_LINE * 3 // 5], line[-LONGEST_LINE // 3 :]
    return f"{head.rpartition(' ')[0]} … {tail.partition(' ')[2]}".rstrip()


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def has_words(line: str) -> bool:
    letters = filter(str.isalpha, line[:120])
    return bool(next(letters, "") and next(letters, ""))


def is_frame(line: str) -> bool:
    """A stack frame or a pointer to a place: `at f (a.js:1:2)`, `File "a.py", line 1`, `--> a.rs:1:2`."""
    line = line.strip()
    if line.startswith(("at ", "from ", "on ", "... ")) or (line[:1] == "#" and line[1:2].isdigit()):
        return "━" not in line and (any(map(str.isdigit, line)) or line.endswith(")"))
    return line.startswith(('File "', "LINE ", "--> ", "node:", "goroutine ")) or line.endswith(": in <module>")


def is_quoted_source(line: str) -> bool:
    """A line of code or a diff that a tool shows beside its message: `12 | x = 1`, `   | ^^^`, `+ raise E`."""
    line = line.lstrip(" \t>")
    rest = line.lstrip("0123456789 ")
    numbered = len(rest) < len(line)
    if rest.startswith("├─▶") or (rest.startswith("^-") and "(" in rest):  # these arrows lead to a message
        return False
    if line.startswith("| ") and line[2:].partition(": ")[0].endswith(("Error", "Exception")):  # one of a group
        return False
    return rest.startswith(("|", "│", "├─", "^", "~~", "+++", "@@")) or (
        numbered and rest.startswith((": ", "→", "\t", "+ ", "- "))
    )


def is_advice(line: str) -> bool:
    """What a tool says after any failure of a kind: `hint: …`, `For more information…`."""
    low = without_label(line).lower()
    program, labelled, rest = low.partition(" error ")  # "mise ERROR Run with --verbose"
    low = rest if labelled and program.isalpha() else low
    return low.startswith(ADVICE) and "ld: " not in low  # rustc passes on the linker's error as a note


def is_routine(line: str) -> bool:
    """Progress and good news, which come and go around a failure: `Copying a`, `b: OK`, `Done in 2s`."""
    words = line.lower().split()
    if not words or words[-1] in ("ok", "done", "passed", "total") or " -> " in line or " version " in line:
        return True
    if words[0] in PROGRESS or (len(words) < 3 and line[0] == "[" and line[-1] == "]"):
        return True
    if words[1:3] in (["entering", "directory"], ["leaving", "directory"]):
        return True
    return words[0] in ("done", "finished", "ran", "ok", "$", ">", "✓", "✔") or (
        line[0].isupper()
        and words[0].endswith(("ing", "ked"))
        and len(words) < 9
        and words[0] not in ("missing", "expecting", "nothing")
    )


def without_label(line: str) -> str:
    """Some tools label every line of a report: `npm error …`, `[ERROR] …`, pytest's `E   …`."""
    line = line.strip()
    for label in ("npm error", "npm ERR!", "[ERROR]", "[error]", "##[error]", "remote:", "E  "):
        line = line.removeprefix(label)
    return line.lstrip()
