"""Whether one job does the work of another, read from their arguments."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile

from msgspec import Struct

from hardwon.failures.fit import places_named
from hardwon.failures.mining.purposes import TESTERS, Purpose, purpose_of
from hardwon.text.shell import Job

# pytest -k name, go test -run Name, jest -t name
_FILTER = re.compile(r"-{1,2}(?:run|k|t|m|g|grep|filter|D?tests?|test-?name-?pattern|only-testing)(?:[=:]|$)", re.I)
# Flags that change how much is printed or run, and so cannot be why a command works.
COSMETIC = re.compile(
    r"-{1,2}(?:[vqxs]+|verbose|quiet|silent|tb|count|timeout|no-header|(?:no-)?colou?r|reporter|maxfail|race)(?:=|$)"
)
# Flags that say where the work is done: kubectl -n prod, tox -e lint, cargo -p core
_PLACE = re.compile(r"-(?:[enpwCi]|pl|chdir|-(?:namespace|context|package|project|workspace|env|profile|prefix))$")
_FOLDER_FLAGS = ("-C", "--cwd", "--dir", "--directory", "--prefix")
_SUBCOMMAND = re.compile(r"[a-z][a-z:-]*")
# Tools in which each task does the work of those before it.
LIFECYCLES = {
    "cargo": ("check", "build", "test"),
    "dotnet": ("restore", "build", "test"),
    "go": ("build", "test"),
    "gradle": ("classes", "test", "check", "build"),
    "mvn": ("compile", "test", "package", "verify", "install"),
}
_EVERYTHING = frozenset({".", "./", "./...", "..."})
_COMPLAINT = re.compile(r"fail|error|panic|[✗×✕❯]|:\d+|\(\d+,", re.I)


class Scope(Struct, frozen=True):
    task: tuple[str, ...]
    """Its subcommands: `test` of `go test`, `lint` of `npm run lint`."""
    targets: frozenset[str]
    filters: frozenset[str]
    """Names that select among the targets."""
    flags: frozenset[str]
    """Those that could decide whether it works."""


@lru_cache(maxsize=256)
def places_of(job: Job) -> dict[str, str]:
    words = [part for word in job.arguments for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    places = {flag: value for flag, value in pairwise(words) if _PLACE.match(flag) and not value[:1].isdigit()}
    # `gh pr merge 201` and `gh pr merge 210` are about two things.
    numbered = [word for before, word in pairwise(words) if word.isdigit() and _SUBCOMMAND.fullmatch(before)]
    return places | places_named((job,)) | ({"number": numbered[0]} if numbered else {})


@lru_cache(maxsize=256)
def scope_of(job: Job) -> Scope:
    task: list[str] = []
    targets, filters, flags = set[str](), set[str](), set[str]()
    selects = purpose_of(job) is Purpose.CHECK or job.tool in LIFECYCLES
    tester = re.fullmatch(TESTERS, job.program)  # `tests` of `pytest tests` is a folder
    for before, word in zip(("", *job.arguments), job.arguments, strict=False):
        is_value = before.startswith("-") and before != "--" and "=" not in before and not COSMETIC.match(before)
        if selects and _FILTER.match(word):
            filters.update(filter(None, _FILTER.sub("", word).split("|")))
        elif selects and is_value and _FILTER.match(before):
            filters.update(word.split("|"))
        elif word.startswith("-"):
            if word != "--" and not COSMETIC.match(word):
                flags.add(word)
        elif not targets and (_says_nothing(word, job) or (not task and before in _FOLDER_FLAGS)):
            continue
        elif word[:1] == ":" and not task:  # Gradle's :app:test
            module, _, name = word.rpartition(":")
            task.append(name)
            targets.update([module] if module and "--tests" not in job.arguments else [])
        elif not (task or targets or is_value or tester) and _SUBCOMMAND.fullmatch(word):
            task.append(word.removesuffix(":fix").removesuffix(":check"))
        elif not word[:1].isdigit() and (not is_value or re.fullmatch(r"\S*[./]\S*", word)):
            targets.add(word if word in _EVERYTHING else re.sub(r"^(?:\./|http://)|/$", "", word))
    return Scope(tuple(task), frozenset(targets), frozenset(filters), frozenset(flags))


@lru_cache(maxsize=256)
def verbs_of(job: Job) -> tuple[str, ...]:
    """All of the subcommands: `pr` and `merge` of `gh pr merge 7`. An operand that looks like one is among them."""
    task = scope_of(job).task
    rest = job.arguments[job.arguments.index(task[0]) + 1 :] if task and task[0] in job.arguments else ()
    return (*task, *takewhile(_SUBCOMMAND.fullmatch, rest[:2]))


def same_task(job: Job, other: Job) -> bool:
    new, old = verbs_of(job), verbs_of(other)
    return bool(new) == bool(old) and all(map(str.__eq__, new, old))


def _says_nothing(word: str, job: Job) -> bool:
    """`npm run lint`, `cargo +nightly fmt`, `mvn clean verify` and `make all` are the same work without that word."""
    return (
        word == "run"
        or word[:1] == "+"
        or (word == "clean" and word != job.arguments[-1])
        or (job.program, word) == ("make", "all")
    )


def covers(job: Job, failed: Job, output: str) -> bool:
    """Does `job` do all that `failed` did, or at least the part that its output complains about?"""
    if (job.tool, job.script) != (failed.tool, failed.script):
        return False
    if job.arguments == failed.arguments:
        return True
    new, old = scope_of(job), scope_of(failed)
    cycle = LIFECYCLES.get(job.tool, ())
    stages = [cycle.index(scope.task[0]) for scope in (old, new) if scope.task and scope.task[0] in cycle]
    staged = len(stages) == 2 and stages[0] <= stages[1]
    if not (staged or new.task == old.task) or {"--help", "--version"} & (new.flags - old.flags):
        return False
    if purpose_of(failed) is not Purpose.CHECK and new.task != ("build",) and not staged:
        return new.targets == old.targets or (
            bool(old.targets) and purpose_of(failed) is Purpose.CHANGE and new.targets > old.targets
        )
    filtered_out = new.filters and not (old.filters and old.filters <= new.filters)
    if filtered_out and not any(_blamed(name, output) for name in new.filters):
        return False
    return includes(new.targets, old.targets) or any(_blamed(target, output) for target in new.targets)


def includes(new: frozenset[str], old: frozenset[str]) -> bool:
    if not new or new & _EVERYTHING:
        return True
    return bool(old) and all(any(wanted.startswith(target.removesuffix("/...")) for target in new) for wanted in old)


def _blamed(target: str, output: str) -> bool:
    name = re.split(r"::|/|#|\.(?=[A-Z])", target.strip("./^$*"))[-1]
    return (
        len(name) > 2
        and name in output
        and any(name in line and _COMPLAINT.search(line) for line in output.split("\n"))
    )
