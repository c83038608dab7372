"""How tools write about failure. The rules describe shapes and words, not particular tools."""

# Weights. From `SURE` upwards a line shows a failure even when no exit code does.
NOTHING, HINT, VERDICT, REASON, FINDING, SURE, LABELLED, RAISED, TEST, EXPLAINED = range(10)

PLACE = r"[^\s:(]*[\w)]\.[A-Za-z]\w{0,7}(?:: ?\d+|\(\d+[,)]|:\[\d+)|\d+:\d+ "

# A failing test's name: (lower-case text the line must hold, pattern, example).
TESTS = (
    (
        "fail",
        r"(?:--- FAIL:|FAIL:|FAILED|\(fail\)|\[FAIL(?:ED)?\](?!.*\[[A-Z]+\]$)|Failed(?= \S+ \[)) +[^\s(]",
        "--- FAIL: TestPay (0.1s)",
    ),
    (
        "fail",
        r"(?!.*Tests run: ).*\S (?:\*\*\* FAILED|<<< FAILURE!|\.\.\. FAIL(?:ED)?$|\[FAIL\]$)|.* > .* FAILED$",
        "CartTest > adds FAILED",
    ),
    ("fail", r"FAIL +\S+ > |Failure:$", "FAIL  src/cart.test.ts > adds"),
    ("error", r"ERROR:? +(?:test\w+ \(|\S+::)|.* <<< ERROR!", "ERROR: test_pay (shop.CartTest.test_pay)"),
    ("failed test", r"# +Failed test ", "#   Failed test 'adds an item'"),
    ("unhandled error", r"# Unhandled error between tests", "# Unhandled error between tests"),
    ("not ok", r"not ok \d+(?!.*# (?:TODO|SKIP))", "not ok 3 - adds an item"),
    ("● ", r"● (?!Console|\S+\.(?:service|socket|timer))", "● cart › adds an item"),
    ("1) ", r"1\) \S", "1) Cart adds an item"),
)

# That something failed, without why.
VERDICTS = (
    (
        "exit",
        r"exit(?:ed)?(?: with)?(?: error| non-zero)?(?: exit)?(?: ?code| status)?[: =']+[1-9]|non-zero (?:exit|code)",
        "script exited with code 1",
    ),
    ("***", r"\*\*\* (?:\[.*\] error \d|waiting)", "make: *** [all] Error 2"),
    (
        "fail",
        r"(?<![\w.:-])[1-9]\d* (?:\w+ )?fail(?:ed|ing|ures?|s)?\b|fail(?:ed|ures)?[:=] *[1-9]\d*(?:,| +\w+=|$)",
        "2 failed, 5 passed",
    ),
    ("fail", r"^\W*fail(?:ed|ures?)?\W*$|^fail\s|^failed \(|test result: fail|^\W*fail(?:ing|ed) tests", "FAIL"),
    (
        "fail",
        r"\b(?:build|compilation|tests?|job|task|(?:sub)?command|script|merge|step|hook|run|checks?)s? (?:has "
        r"|have |[`'\"]\S+ )?fail(?:ed|ure)",
        "BUILD FAILED",
    ),
    (
        "fail",
        r"failed to push some|failure status|failed with (?:exit|an exc)|failed with result|failed at the"
        r"|recipe for target|there (?:was|were) ",
        "failed to push some refs",
    ),
    (
        "error",
        r"(?<![\w.:-])[1-9]\d* (?:previous )?errors?\b(?!:| \(\d+ fixed, 0)|(?:errors|warnings) (?:occurred|were)"
        r"|as errors|too many errors|compilation error",
        "Found 2 errors",
    ),
    ("fail", r"^\[failed\] .*\]$|\.{4}failed$", "[FAILED] eslint --fix [FAILED]"),
    ("returned", r"returned [1-9]\d* exit", "collect2: error: ld returned 1 exit status"),
    ("abort", r"^\w+ aborted!|aborting due|compilation aborted|^aborting", "rake aborted!"),
    ("terminated", r"compilation terminated", "compilation terminated."),
    ("found ", r"found [1-9]\d* (?:violation|problem|diagnostic)", "Found 3 violations"),
    ("emitted", r"were emitted", "Some warnings were emitted"),
    (
        "npm err",
        r"^npm err\S+ (?:code (?:\d|elifecycle)|errno|path|workspace|location|command|syscall|\S+@\S+ \S+: `)",
        "npm error code 1",
    ),
    ("issue", r"^[1-9]\d* issues?:|(?<!no )issues found", "3 issues:"),
)

# Lines that any failure of a tool can end in: no fix fits one that has no other.
EMPTY_WORDS = (
    "* What went wrong", "Execution failed for task", "Command timed out", "Command aborted", "Terminated",
    "KeyboardInterrupt",
)  # fmt: skip

# A message that its tool marks as an error: (text, pattern, weight, example).
MARKED = (
    ("e  ", r"E {3,}\S", EXPLAINED, "E   KeyError: 'sku'"),
    (
        "error",
        r"(?:\S+ ){0,4}?\(?[\w.:$\\]*[a-zA-Z]Error\)?(?: \[\w+\]| \(\w+\))?(?::|$)|.*\([\w:]+Error\)$",
        RAISED,
        "KeyError: 'sku'",
    ),
    (
        "exception",
        r"(?:\S+ ){0,4}?[\w.:$\\]*Exception(?: \(\w+\))?(?::|$)",
        RAISED,
        "Caused by: java.io.IOException: closed",
    ),
    ("panic", r"panic: |thread .* panicked", RAISED, "panic: index out of range"),
    ("terminate called", r"terminate called", RAISED, "terminate called after throwing an instance of 'x'"),
    ("^-", r"\^-+\^? [A-Z]+\d+ ", SURE, "^-- SC2086 (info): Double quote it"),
    ("** (", r"\*\* \(", RAISED, "** (Mix) No such task"),
    (
        "error",
        r"(?i)(?:\S.{0,200}?[:)\]-] +)?(?:\w+ ){0,2}?error(?:\[[\w-]+\]| [a-z-]*\d+(?: \(\w+\))?| \(.*?\))? ?[:!]",
        LABELLED,
        "a.c:1:2: error: no",
    ),
    (
        "err",
        r"(?:\S+ ){0,3}?[\[(]?(?:ERROR|ERR!|ERR_\w+)\b|npm error|\S*\[error\]|error |(?:\w+ )?Error (?:from|response"
        r"|in|at|on|while|occurred|near)\b|(?:\S+:)?\d+:\d+ +error |\S+\.\w+:\d+ error ",
        LABELLED,
        "Error from server (NotFound): no",
    ),
    (
        "error",
        r"""(?i).*(?:level|severity)"?[=:] ?"?error|.*:error:\w+:|[\w./-]+: error |.* error(?::| near) """,
        SURE,
        'level=error msg="no"',
    ),
    ("fatal", r"(?i)(?:\S+ ){0,3}?\W?fatal\b[:\] ]|.*level=fatal", LABELLED, "fatal: bad object"),
    ("were modified by", r"- files were modified by this hook", RAISED, "- files were modified by this hook"),
    ("blocked", r"(?i)blocked(?: by |:)|.* is blocked\. ", LABELLED, "BLOCKED by the safety hook"),
    ("went wrong", r"\* What went wrong:", LABELLED, "* What went wrong:"),
    ("is invalid", r".* is invalid:", SURE, 'The Service "api" is invalid: no port'),
    ("emerg", r".*\[emerg\]", LABELLED, "nginx: [emerg] unknown directive"),
    ("e: ", r"[Ee]: ", LABELLED, "E: Unable to locate package x"),
    ("conflict", r"CONFLICT \(", RAISED, "CONFLICT (content): Merge conflict in a.md"),
    ("rejected]", r"! \[", RAISED, "! [rejected] main -> main (fetch first)"),
    ("***", r"\S+: \*\*\* [^\[W]", LABELLED, "make: *** No rule to make target 'a'"),
    ("! ", r"! [A-Z]", SURE, "! Undefined control sequence."),
    ("failed", r".*(?:FAILED!|[a-z)] failed: |: FAILED)|failed: ", SURE, "Assertion failed: x > 0"),
    ("━━", r".*\w\.\w+[: ].*━━", LABELLED, "src/a.ts:5:1 lint/style/useConst ━━━━"),
    ("undefined", r".*undefined (?:reference|symbol)", RAISED, "main.c:(.text+0x9): undefined reference to `f'"),
)
CROSSES = ("×", "✖", "✗", "✘", "✕", "❌")

# Words of the operating system and of clusters, which mean the same in every tool.
SYSTEM = (
    "no such file", "permission denied", "command not found", ": not found", "not permitted", "connection refused",
    "connection reset", "already in use", "no space left", "not a directory", "is a directory",
    "read-only file system", "segmentation fault", "floating point exception", "bus error", "illegal instruction",
    "core dumped", " killed ", "out of memory", "too many open files", "no route to host", "is unreachable",
    "could not resolve", "exec format", "name or service not known", "unbound variable", "syntax error",
    "access denied", "is not recognized as", "crashloopbackoff", "imagepullbackoff", "errimagepull", "oomkilled",
    "deadline exceeded", "verification failed", "was refused", "unable to connect", "cannot connect", "failed because",
    "failed to start", "can't locate",
)  # fmt: skip
REASONS = (
    "not ", "no ", "never ", "cannot ", "can't ", "couldn't", "doesn't", "didn't", "isn't", "unable to", "failed",
    "invalid", "unknown", "unrecognized", "unexpected", "undefined", "unresolved", "unsupported", "unterminated",
    "unmet", "illegal", "missing", "denied", "refus", "forbidden", "unauthorized", "timed out", "exceeded", "expected",
    "must ", "mismatch", "already exists", "conflict", "is required", "requires", "too many", "too long", "bad ",
    "corrupt", "crashed", "assert", "violat", "incorrect", "malformed", "expired", "duplicate", "prevent",
    "undeclared", "wrong ", "need to", "needs ", "would ",
)  # fmt: skip
# Faults that any code can have. Only the place tells two of them apart.
FAULTS = (
    "nullpointer", "nullreference", "nil pointer", "out of range", "outofbounds", "out of bounds", "by zero",
    "zerodivision", "stack size", "stackoverflow", "recursion", "sanitizer", "stopiteration", "notimplemented",
    "nosuchelement", "'nonetype' object is", "concurrentmodification",
)  # fmt: skip
FRAME = r"\s++(?:at |#\d|/).*\w\.\w{1,8}:(?:line )?\d"
LIBRARY_FRAMES = ("site-packages", "/lib/python", "node_modules", "node:", "java.base", "/runtime/", "/testing/")
ASSERTIONS = ("assert", "expect", " got", "want", "should", "equal", "==", "!=", "match", "timed out", "timeout")
MENTIONS = ("error", "error:", "fail", "exception", "fatal")

HARMLESS_STARTS = (
    "[started]",
    "[completed]",
    "[skipped]",
    "✓",
    "✔",
    "√",
    "ok ",
    "ok\t",
    "pass ",
    "pass:",
    "--- pass",
    "(pass)",
    "+ ",
    "++ ",
    "$ ",
    "=== run",
    "-- ",
    "checking ",
    "checked ",
    "exit 1",
    "//",
    "# ",
)
HARMLESS = ("(ignored)", "... ok", " passed  ", "expected failure", "xfail", "retrying")
SURVIVED = ("warn", "deprecat", "skipping", "ignoring", "falling back")
CODE_STARTS = (
    "raise ", "throw ", "except ", "catch ", "} catch", "class ", "def ", "return ", "if (", "if err", "import ",
    "const ", "let ", "func ", "print(", "console.", "assert ", "self.", "echo ", "logger.",
)  # fmt: skip
