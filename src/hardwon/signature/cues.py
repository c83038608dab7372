"""How much one line says about a failure."""

import re
from functools import lru_cache

from hardwon.signature import rules
from hardwon.signature.lines import has_words, is_advice, is_frame, is_quoted_source, is_routine, without_label
from hardwon.signature.rules import FINDING, HINT, LABELLED, NOTHING, RAISED, REASON, SURE, TEST, VERDICT

_WORDS = [rule[0] for rule in (*rules.TESTS, *rules.VERDICTS, *rules.MARKED)]
NEEDLES = tuple(dict.fromkeys((*rules.MENTIONS, *_WORDS, *rules.CROSSES, *rules.SYSTEM, *rules.REASONS)))
"""In a long output, only a line that holds one of these or a place in a file is weighed."""
# These words are too common to mean anything, except as their rules have them.
_EXACT = {"e: ": "\ne: ", "e  ": "e   ", "conflict": "conflict (", "issue": "issue:"}
_PROOFS = (*(_EXACT.get(word, word) for word in {*_WORDS, *rules.CROSSES, *rules.SYSTEM}), "issues:", "issues found")


def may_prove_failure(text: str) -> bool:
    """A quick no for the output of a run that is not known to have failed: most hold no line that could prove it."""
    low = f"\n{text.lower()}"
    if any(map(low.__contains__, _PROOFS)) or " e: " in low:
        return True
    return any(map(gives_reason, re.findall(r"(?m)^\S+: .*", low))) or bool(re.search(r":\d+:\d+: ", low))


@lru_cache(maxsize=4096)  # a test suite prints much the same on every run
def weigh(line: str) -> int:
    line = line.strip()
    low = line.lower()
    if not has_words(line) or _is_harmless(line, low):
        return NOTHING
    if any(re.match(pattern, line) for needle, pattern, _ in rules.TESTS if needle in low):
        return TEST
    weight = max(
        (w for needle, pattern, w, _ in rules.MARKED if needle in low and re.match(pattern, line)), default=NOTHING
    )
    system = speaks_for_the_system(low)
    if not system and (weight < RAISED or "non-zero exit" in low) and _is_verdict(line, low):
        return VERDICT
    if weight and not (weight == SURE and line.startswith("* ")):
        return RAISED if weight == LABELLED and is_located(line) and "━" not in line else weight
    if line.startswith(rules.CROSSES):
        return SURE
    if any(word in low for word in rules.SURVIVED) or _is_chatter(line):
        return REASON if "warning" in low and is_located(line) else NOTHING  # some builds fail on warnings
    if line.startswith("* "):  # an item of a list or of a trace, such as that of `curl -v`
        return REASON if weight or system or gives_reason(low) else NOTHING
    return SURE if system else _weigh_unmarked(line, low)


def speaks_for_the_system(low: str) -> bool:
    return any(map(low.__contains__, rules.SYSTEM))


def _is_verdict(line: str, low: str) -> bool:
    """`job failed` is a verdict, and `job failed: the disk is full` is a reason."""
    for needle, pattern, _ in rules.VERDICTS:
        if needle in low and (found := re.search(pattern, low)):
            rest = low[found.end() :].partition(": ")[2].split()
            return needle == "npm err" or not (is_located(line) or sum(map(str.isalpha, rest)) >= 3)
    return False


def _weigh_unmarked(line: str, low: str) -> int:
    if is_located(line) and has_words(line.partition(" ")[2]) and ": note:" not in low and ": in " not in low:
        return FINDING
    if line[0].isupper() and line[3:4].isdigit() and re.match(r"[A-Z]{1,3}\d{3,4}:? \S", line):
        return FINDING
    program, colon, _ = line.partition(": ")
    from_program = colon and len(line) < 400 and program.islower() and " " not in program and program[0] not in "\"'{"
    if gives_reason(low):
        return SURE if from_program else REASON
    return HINT if any(word in low for word in rules.MENTIONS) or (from_program and not is_routine(line)) else NOTHING


def gives_reason(low: str) -> bool:
    """Whether a word of `low` starts like one of the reasons."""
    return any(f" {phrase}" in f" {low}" for phrase in filter(low.__contains__, rules.REASONS))


def is_located(line: str) -> bool:
    """Whether the line starts with a place in a file, as compilers and linters write it."""
    return "." in line and re.match(rules.PLACE, without_label(line)) is not None


def _is_harmless(line: str, low: str) -> bool:
    if low.startswith(rules.HARMLESS_STARTS) or any(phrase in low for phrase in rules.HARMLESS):
        return "  failed test " not in low and not low.startswith("# unhandled error")
    if line.startswith(rules.CODE_STARTS) and any(mark in line for mark in '(=;{"'):
        return True
    if is_frame(line) or is_quoted_source(line) or is_advice(line) or not has_words(without_label(line)):
        return True
    return "0" in low and _counts_none(low)


def _counts_none(low: str) -> bool:
    """`0 errors` and `failed=0`, unless another count in the line is not zero."""
    if "err" not in low and "fail" not in low:
        return False
    counts = re.findall(
        r"(?<![\w.:=])(\d+) (?:err|fail)|(?:errors|fail(?:ed|ures)?|unreachable)\"?(?:: ?|=| )(\d+)\b", low
    )
    return bool(counts) and all(before + after == "0" for before, after in counts)


def _is_chatter(line: str) -> bool:
    """A log line of a level below warning."""
    head = line[:60]
    return any(level in head for level in ("INFO", "DEBUG", "TRACE", "NOTICE", "level=info", "level=debug"))
