"""What kind of complaint an error is, as far as that bears on what can have fixed it."""

import re
from functools import lru_cache

# The command was wrong, and the work was never tried: "unknown flag: --json", "no such file or directory".
_MISUSE = re.compile(
    r"not found|no such|no match|unknown|unrecogni[sz]ed|invalid|illegal|usage:|permi(?:ssion|tted)|not allowed|denied"
    r"|(?:cannot|can't|could not|unable to) (?:run|find|open|exec|access|stat)|exec format|not a (?:git|dir)"
    r"|missing (?:script|argument|operand)|no (?:tests?|module|upstream)|must (?:be|specify)|is required|did you mean"
    r"|too (?:many|few)|ignored by|unexpected argument|rejected\]|does not exist|did not match|parse ?r?error"
    r"|not recognized|cannot be (?:found|loaded)|couldn't (?:find|exec)|not resolve to"
    r"|unexpected EOF|syntax error near|bad substitution|not a valid|\bno (?:\S+ ){1,3}found",
    re.I,
)
# "--- FAIL: TestTotal", "FAILED tests/test_cart.py::test_total"
_TEST_FAILED = re.compile(
    r"\bFAIL:|FAILED \S+::|FAIL +\S+ > |\(fail\)|\.\.\. FAIL|AssertionError|^\s*(?:not ok|●|1\)) ", re.M
)
# "src/a.ts(4,2): error", "a.py:3:1: F821"
_ABOUT_CODE = re.compile(r"^\S+\.\w+[:(]\d+.*(?:cannot find|unknown|invalid|not found|too many)", re.I)
_LOCATED = re.compile(r"^\S+\.[a-zA-Z]\w*[:(]\d+", re.M)
# "SyntaxError", "undefined: cfg", "timed out"
_EARLY = re.compile(
    r"syntax ?error|parse error|indentationerror|unexpected token|build failed|setup failed|compil\w+ (?:error|fail)"
    r"|could not compile|undefined: |not used|importerror|modulenotfound|cannot find module|timed out",
    re.I,
)
# "connection refused", "429"
_OUTSIDE = re.compile(
    r"permission denied|not permitted|refused|no such host|could not resolve|unreachable|timed out|timeout of"
    r"|rate limit|already in use|connection reset|error connecting|(?:failed|unable) to connect"
    r"|\b(?:429|502|503|ECONN\w+|ETIMEDOUT|ENOTFOUND)\b",
    re.I,
)
# "ls: cannot access 'dist': No such file or directory"
_ABSENCE = re.compile(r"no such|not found|does not exist|no match|is a directory|not a directory|\bno \S+ in ", re.I)


@lru_cache(maxsize=32)
def _a_test_failed(output: str) -> bool:
    return bool(_TEST_FAILED.search(output))


def is_misuse(error: str, output: str, program: str) -> bool:
    """Is the complaint about how `program` was called, and not about the code that it worked on?"""
    complains = error.startswith(f"{program}: ") or _sounds_like_misuse(error)
    return complains and not (_a_test_failed(output) or _ABOUT_CODE.match(error))


@lru_cache(maxsize=32)
def _sounds_like_misuse(error: str) -> bool:
    return bool(_MISUSE.search(error))


@lru_cache(maxsize=32)
def is_about_code(error: str, output: str) -> bool:
    """Did a test fail, or does a compiler or a linter point into a file? Then the command did its work."""
    return bool(
        _a_test_failed(output) or _LOCATED.search(error) or re.search(r" --> |(?m:^(?:@@ -\d|Diff in ))", output)
    )


def is_guard(error: str) -> bool:
    """Was the command stopped on purpose, by a hook or a policy that protects something?"""
    return bool(re.match(r"(?i)blocked\b|.* is blocked\. ", error))


@lru_cache(maxsize=32)
def stops_early(error: str) -> bool:
    """Would it end a run before other errors could show?"""
    return bool(_EARLY.search(error))


@lru_cache(maxsize=32)
def is_outside(error: str) -> bool:
    """Is the machine or the network at fault? Such trouble comes and goes whatever is done meanwhile."""
    return bool(_OUTSIDE.search(error))


@lru_cache(maxsize=32)
def is_untidy(output: str) -> bool:
    """Could a formatter answer it?"""
    low = output.lower()
    return any(word in low for word in ("format", "fmt", "prettier", "indent", "whitespace", " sort", "style"))


def is_absence(error: str) -> bool:
    """To a command that looks around, this is an answer and no failure."""
    return bool(_ABSENCE.search(error))
