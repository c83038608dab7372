"""Finding the lines that explain a failure, anywhere in an output."""

import re
from itertools import dropwhile, islice, takewhile

from hardwon.signature import cues, rules
from hardwon.signature.lines import has_words, indent, is_advice, is_frame, is_quoted_source, is_routine, without_label
from hardwon.signature.output import Output
from hardwon.signature.rules import EXPLAINED, FINDING, HINT, LABELLED, RAISED, REASON, SURE, TEST, VERDICT

NEARBY = 40
REPORT = 12
"""Lines within which two errors are taken for parts of one report."""
MOST_DETAILS = 3


def ranked(output: Output) -> list[int]:
    """Line numbers, the most telling first: a heavy line, and of equals the one nearer the end."""
    end = len(output)
    return sorted(output.weights, key=lambda n: (-_score(output.weights[n], end - n), -n))


def _score(weight: int, lines_from_end: int) -> float:
    """A run that went on for long after a line probably survived it. Test runners do go on."""
    return weight if weight >= TEST else weight - min(lines_from_end // NEARBY * 0.5, 3.5)


def runners_up(output: Output) -> list[int]:
    """Other suspects in a long output, away from the cause: the heaviest line, the last complaint, the verdict."""
    if len(output) <= NEARBY:
        return []
    taken = explain(output)
    start = len(taken)
    latest = sorted(output.weights, reverse=True)
    heaviest = sorted((n for n in latest if output.weight(n) >= LABELLED), key=output.weight, reverse=True)
    complaints = [n for n in latest if output.weight(n) >= REASON]
    for suspects in (heaviest, complaints, [n for n in latest if output.weight(n) == VERDICT]):
        apart = (n for n in suspects if all(abs(n - other) > 8 and output[n] != output[other] for other in taken))
        taken += islice(apart, 1)
    return taken[start:]


def explain(output: Output) -> list[int]:
    """The lines that make this failure the one it is, the most telling first."""
    order = ranked(output)
    if not order or output.weight(order[0]) <= VERDICT:
        return _last_words(output, order)
    cause = _first_of_its_kind(output, order[0])
    if output.weight(cause) == TEST:
        return _failed_test(output, cause)
    found = [cause, *_details(output, cause), *_chained(output, cause), *_faulty_frame(output, cause)]
    if output.weight(cause) < RAISED and not _is_listed(output, cause):
        found += _rest_of_report(output, cause, found)
    if output.weight(cause) < RAISED:
        found.sort(key=lambda number: not cues.speaks_for_the_system(output[number].lower()))
    if output.weight(cause) == EXPLAINED and not stands_alone(output[cause]):
        found += [n for n in output.before(cause, 200) if output[n].startswith("__")][:1]
    return list(dict.fromkeys(found))


def _first_of_its_kind(output: Output, number: int) -> int:
    """Later errors of a run follow from the first, or come and go. Of exceptions it is the last that ended the run."""
    weight, listed = output.weight(number), _is_listed(output, number)
    if weight >= TEST:
        return min(n for n in output.weights if output.weight(n) == weight)
    reach = 3 * NEARBY if listed else 1 if weight == RAISED else REPORT if weight == LABELLED else 6
    for earlier in sorted((n for n in output.weights if n < number), reverse=True):
        if number - earlier > reach:
            break
        if output.weight(earlier) == weight and _is_listed(output, earlier) == listed:
            number = earlier
    return number


def _is_listed(output: Output, number: int) -> bool:
    """Whether a message is one of a compiler's or a linter's list: it names its file, or an arrow below it does."""
    if cues.is_located(output[number]) or output[number].endswith("━"):
        return True
    return any(output[n].lstrip().startswith("--> ") for n in output.after(number, 1))


def _details(output: Output, cause: int) -> list[int]:
    """The lines below a message that belong to it."""
    vague = not names_something(output[cause])
    listed = _is_listed(output, cause)
    found: list[int] = []
    for number in output.after(cause, 16):
        line = output[number]
        if _is_scenery(output, number):
            if vague and not found and "^ " in line and has_words(line):
                return [number]
            continue
        if is_advice(line) or output.weight(number) in (VERDICT, TEST) or (listed and _is_listed(output, number)):
            break
        if len(found) == MOST_DETAILS or not _continues(output, [cause, *found], number, vague=vague, listed=listed):
            break
        found.append(number)
    return found


def _continues(output: Output, message: list[int], number: int, *, vague: bool, listed: bool) -> bool:
    """Whether a line goes on with a message. One that names nothing yet may go on after a gap."""
    head, last, line = output[message[0]], output[message[-1]], output[number]
    adjacent = number == message[-1] + 1
    open_ended = vague and len(message) == 1
    if last.endswith(":") and (not listed or number - message[-1] < 3 or indent(line) > indent(head)):
        return True
    if not has_words(line):
        return False
    if indent(line) > indent(head) and (adjacent or open_ended):
        return True
    if listed:
        return False
    if output.weight(number) >= REASON:
        return adjacent or open_ended
    if is_routine(line):
        return False
    wrapped = len(message) > 1 and len(last) > 60 and not last.endswith(".") and line[:1].islower()
    if adjacent and (wrapped or (vague and _heads_a_block(output, number))):
        return True
    # Terraform explains below the source that it quotes. What follows an exception is some other output.
    between = [output[n] for n in range(message[-1] + 1, number)]
    after_source = any(is_quoted_source(text) or text.lstrip().startswith("on ") for text in between)
    return open_ended and (after_source or (adjacent and output.weight(message[0]) < RAISED))


def _heads_a_block(output: Output, number: int) -> bool:
    below = output.after(number, 1)
    return any(indent(output[n]) > indent(output[number]) and not _is_scenery(output, n) for n in below)


def _is_scenery(output: Output, number: int) -> bool:
    """Blank lines, frames and the source code shown with them."""
    line = output[number]
    says_nothing = line.strip().isdigit() or not any(map(str.isalnum, without_label(line)))
    if says_nothing or line.strip() == "+ actual - expected" or is_frame(line) or is_quoted_source(line):
        return True
    underlined = any(output[n].lstrip().startswith(("^", "~")) for n in output.after(number, 1))
    below_frame = any(output[n].lstrip().startswith('File "') for n in output.before(number, 1))
    return (underlined and output.weight(number) < SURE) or (below_frame and indent(line) > 0)


def _chained(output: Output, cause: int) -> list[int]:
    """Complaints just above a message, which often are its reason, or the exception that led to this one."""
    if _is_listed(output, cause) or output.weight(cause) == EXPLAINED:
        return []
    raised = output.weight(cause) == RAISED
    traced = any(output[n].lstrip().startswith('File "') for n in output.before(cause, 3))
    if raised and traced and " " not in output[cause].strip():  # a bare `AssertionError` needs the code that raised it
        return [n for n in output.before(cause, 2) if has_words(output[n])][:1]
    for number in output.before(cause, 120 if raised else 0):
        if output[number].startswith(("The above exception was", "During handling of")):
            return [n for n in output.before(number, 6) if output.weight(n) == RAISED][:1]
    return [
        number
        for number in output.before(cause, 1 if raised else 5)
        if output.weight(number) >= (REASON if number == cause - 1 else SURE) and not _is_scenery(output, number)
    ][:2]


def _faulty_frame(output: Output, cause: int) -> list[int]:
    """For a fault without a subject, the innermost frame in the project's own code. Python prints it above."""
    if not any(fault in output[cause].lower() for fault in rules.FAULTS) or cues.is_located(output[cause]):
        return []
    above = [n for n in output.before(cause, 16) if output[n].lstrip().startswith('File "')]
    below = [n for n in output.after(cause, 16) if re.match(rules.FRAME, output[n])]
    return [n for n in above or below if not any(mark in output[n] for mark in rules.LIBRARY_FRAMES)][:1]


def _rest_of_report(output: Output, cause: int, found: list[int]) -> list[int]:
    """Package managers give the reason some lines from their headline: as another error, or after `Caused by:`."""
    rest: list[int] = []
    for number in (*output.after(cause, REPORT), *output.before(cause, 6)):
        low = output[number].lower()
        if low.endswith(":") and ("caused by" in low or output.weight(number) >= REASON):
            rest += [n for n in output.after(number, 1) if not _is_scenery(output, n) and not is_advice(output[n])]
        elif number > cause and (
            low.startswith("reason: ") or (output.weight(number) >= LABELLED and cues.gives_reason(low))
        ):
            rest.append(number)
    return [number for number in rest if number not in found][:2]


def _failed_test(output: Output, test: int) -> list[int]:
    """A test's name with its complaint: below the name, or above one that is printed with its duration at the end."""
    sides = [output.after(test, 25), output.before(test, 25)]
    nested = any(indent(output[n]) > indent(output[test]) and has_words(output[n]) for n in output.after(test, 1))
    if output[test].endswith(("s)", "s]")) and not nested and output.weight(test + 1) != RAISED:
        sides.reverse()
    later = [n for n, weight in output.weights.items() if n > test and FINDING <= weight != TEST]
    complaints = _complaints(output, sides[0]) or _complaints(output, sides[1]) or later[:1]
    if not complaints:
        return [test, *_details(output, test)]
    complaint = max(complaints, key=lambda number: min(output.weight(number), FINDING))
    # A long detail is a dump of the value received, which changes while the test goes on failing.
    return [complaint, *(n for n in _details(output, complaint) if len(output[n]) < 200), test]


def _complaints(output: Output, side: range) -> list[int]:
    """As far as the next test, or a place where the agent cut the output."""
    own = takewhile(lambda n: output.weight(n) != TEST and "truncated" not in output[n], side)
    return [number for number in own if output.weight(number) >= REASON]


def _last_words(output: Output, order: list[int]) -> list[int]:
    """Nothing looks like a reason, so take what was said last before the run was declared failed."""
    verdicts = [n for n in order if output.weight(n) == VERDICT]
    end = min((n for n in verdicts if verdicts[0] - n < NEARBY), default=len(output))
    said = [n for n in output.before(end, NEARBY) if has_words(output[n]) and not _is_scenery(output, n)]
    said = [n for n in said if not output[n].startswith("hint:")] or said
    news = list(takewhile(lambda n: not is_routine(output[n]), dropwhile(lambda n: is_routine(output[n]), said)))
    hints = [n for n in news if output.weight(n) == HINT]
    found = hints[:2] or news[:3] or said[:1]
    return [*found, end] if verdicts and (not hints or names_something(output[end])) else found


def names_something(line: str) -> bool:
    """Whether a message has a subject of its own, such as a quoted name, or is one that many failures share."""
    message = without_label(line)
    if cues.is_located(message):
        message = message.partition(" ")[2]
    if any(message.count(quote) >= 2 for quote in "'\"`") or "‘" in message:
        return True
    return not message.endswith(":") and cues.speaks_for_the_system(message.lower())


def stands_alone(line: str) -> bool:
    """An assertion means something only with its test's name. A missing module is the same failure in any test."""
    low = line.lower()
    if any(word in low for word in rules.ASSERTIONS):
        return False
    return names_something(line) or (cues.gives_reason(low) and len(low.split()) >= 8)


def shows_failure(output: Output) -> bool:
    """Whether the text alone, without an exit code, proves that the run failed."""
    if any(weight in (VERDICT, TEST) for weight in output.weights.values()):
        return True
    proofs = [
        n
        for n, weight in output.weights.items()
        if weight >= SURE or (weight == FINDING and _is_a_diagnostic(output[n]))
    ]
    ending = range(max(max(proofs, default=0) + 1, len(output) - 8), len(output))
    return bool(proofs) and not any(_reports_success(output[number]) for number in ending)


def _is_a_diagnostic(line: str) -> bool:
    """A compiler gives a column. `grep -n` does not."""
    return re.search(r":\d+:\d+: \w", line) is not None


def _reports_success(line: str) -> bool:
    low = f" {line.strip().lower()}"
    return low.startswith((" ok", " pass")) or any(word in low for word in ("succe", " passed", " 0 fail", "(ignored)"))
