"""Finding the lines that explain a failure, anywhere in an output."""

import re

from hardwon.signature import cues
from hardwon.signature.cues import EXPLAINED, FINDING, HINT, RAISED, REASON, SURE, TEST, VERDICT
from hardwon.signature.lines import has_words, indent, is_advice, is_frame, is_quoted_source, shown, without_label

SHORT_OUTPUT = 25
HITS_PER_NEEDLE = 150
"""From each end of the output. It bounds the work on a log in which every line says "error"."""
NEARBY = 40
MOST_DETAILS = 3

# Where a CI runner says that a step failed, and where it starts one.
STEP_FAILED = r'(?m)^.{0,60}?(?:The command ".*" (?:failed and )?exited with [1-9]|##\[error\]Process completed)'
STEP_STARTS = ("travis_time:start:", "##[group]Run ")


class Output:
    """The lines of one output, each cleaned and weighed when first asked for."""

    def __init__(self, text: str) -> None:
        self.raw = text.split("\n")
        self._shown: dict[int, str] = {}
        numbers = range(len(self.raw)) if len(self.raw) <= SHORT_OUTPUT else _candidates(text)
        self.weights = {number: weight for number in numbers if (weight := cues.weigh(self[number]))}

    def __len__(self) -> int:
        return len(self.raw)

    def __getitem__(self, number: int) -> str:
        if number not in self._shown:
            self._shown[number] = shown(self.raw[number])
        return self._shown[number]

    def weight(self, number: int) -> int:
        return self.weights.get(number, 0)

    def after(self, number: int, count: int) -> range:
        return range(number + 1, min(number + 1 + count, len(self)))

    def before(self, number: int, count: int) -> range:
        return range(number - 1, max(number - 1 - count, -1), -1)


def failing_step(text: str) -> str:
    """Of a CI log, the first step that failed; what ran before or after it explains nothing. Else all of `text`."""
    if not any(start in text for start in STEP_STARTS) or not (failed := re.search(STEP_FAILED, text)):
        return text
    start = max(text.rfind(marker, 0, failed.start()) for marker in STEP_STARTS)
    end = text.find("\n", failed.end())
    lines = text[text.rfind("\n", 0, max(start, 0)) + 1 : end if end > 0 else None].split("\n")
    return "\n".join(line for line in lines if "travis_" not in line.rstrip().rpartition("\r")[2])


def _candidates(text: str) -> list[int]:
    """The numbers of the lines worth weighing, found without a loop over all lines."""
    low = text.lower()
    offsets = [offset for needle in cues.NEEDLES for offset in _offsets(low, needle)]
    places = [found.start() for found in re.finditer(r"\.[a-z]{1,8}(?:: ?|\()\d", low[-2_000_000:])]
    offsets += [place + max(len(low) - 2_000_000, 0) for place in places[:HITS_PER_NEEDLE] + places[-HITS_PER_NEEDLE:]]
    numbers, number, previous = set(), 0, 0
    for offset in sorted(offsets):
        number += low.count("\n", previous, offset)
        previous = offset
        numbers.update((max(number - 1, 0), number) if low[offset] == "." else (number,))
    return sorted(numbers)


def _offsets(low: str, needle: str) -> list[int]:
    offsets: list[int] = []
    offset = -1
    while len(offsets) < HITS_PER_NEEDLE and (offset := low.find(needle, offset + 1)) >= 0:
        offsets.append(offset)
    if offset >= 0:
        first_unseen, offset = offset + 1, len(low)
        while len(offsets) < 2 * HITS_PER_NEEDLE and (offset := low.rfind(needle, first_unseen, offset)) >= 0:
            offsets.append(offset)
    return offsets


def ranked(output: Output) -> list[int]:
    """Line numbers, the most telling first: a heavy line, and of equals the one nearer the end."""
    end = len(output)
    return sorted(output.weights, key=lambda n: (-_score(output.weights[n], end - n), -n))


def _score(weight: int, lines_from_end: int) -> float:
    """A run that went on for long after a line probably survived it. Test runners do go on."""
    return weight if weight >= TEST else weight - min(lines_from_end // NEARBY * 0.5, 3.5)


def explain(output: Output) -> list[int]:
    """The lines that make this failure the one it is, the most telling first."""
    order = ranked(output)
    if not order or output.weight(order[0]) <= VERDICT:
        return _last_words(output, order)
    cause = _first_of_its_kind(output, order[0])
    if output.weight(cause) == TEST:
        return _failed_test(output, cause)
    found = [cause, *_details(output, cause), *_chained(output, cause)]
    if output.weight(cause) == EXPLAINED and not _stands_alone(output[cause]):
        found += [n for n in output.before(cause, 200) if output[n].startswith("__")][:1]
    return list(dict.fromkeys(found))


def _first_of_its_kind(output: Output, number: int) -> int:
    """Later errors of a run follow from the first, or come and go. Exceptions are the reverse: the last one ended it."""
    weight = output.weight(number)
    listed = weight >= TEST or _place_of(output, number) is not None
    reach = len(output) if weight >= TEST else NEARBY if listed else 1 if weight == RAISED else 3
    for earlier in sorted((n for n in output.weights if n < number), reverse=True):
        if number - earlier > reach:
            break
        if output.weights[earlier] == weight and (weight >= TEST or listed == (_place_of(output, earlier) is not None)):
            number = earlier
    return number


def _place_of(output: Output, number: int) -> int | None:
    """The line that says which file a message is about: its own, or an arrow below it."""
    if cues.is_located(output[number]):
        return number
    return next((n for n in output.after(number, 1) if output[n].lstrip().startswith("--> ")), None)


def _details(output: Output, cause: int) -> list[int]:
    """The lines below a message that belong to it."""
    head = output[cause]
    vague = not names_something(head)
    listed = _place_of(output, cause) is not None
    found: list[int] = []
    announced, quoted, gap = head.endswith(":"), False, 0
    for number in output.after(cause, 16):
        line, weight = output[number], output.weight(number)
        if not has_words(without_label(line)) or is_frame(line) or is_quoted_source(line) or _is_underlined(output, number):
            gap += not line.strip()
            quoted = quoted or is_quoted_source(line)
            if vague and not found and "^ " in line and has_words(line):
                return [number]
            continue
        if is_advice(line) or weight in (VERDICT, TEST) or (listed and _place_of(output, number) is not None):
            break
        nested = indent(line) > indent(head) and (vague or gap == 0) and not _follows_frame(output, number)
        if not (announced or nested or (weight >= REASON and (vague or gap == 0)) or (vague and quoted and not listed)):
            break
        found.append(number)
        if len(found) == MOST_DETAILS:
            break
        announced, quoted, gap = line.endswith(":"), quoted and nested, 0
    return found


def _is_underlined(output: Output, number: int) -> bool:
    return any(output[n].strip()[:1] in ("^", "~") and not output[n].strip(" \t^~") for n in output.after(number, 1))


def _follows_frame(output: Output, number: int) -> bool:
    return is_frame(output[number - 1]) and not output[number - 1].lstrip().startswith("on ")


def _chained(output: Output, cause: int) -> list[int]:
    """The root of a chain of exceptions, and a complaint just above the message, which often is its reason."""
    above = [n for n in output.before(cause, 1) if output.weight(n) >= REASON]
    if output.weight(cause) != RAISED:
        return above
    for number in output.before(cause, 120):
        if output[number].startswith(("The above exception was", "During handling of")):
            return [n for n in output.before(number, 6) if output.weight(n) == RAISED][:1]
    return above


def _failed_test(output: Output, test: int) -> list[int]:
    """A test's name with its complaint, which most runners print below the name and some above."""
    for side in (output.after(test, 25), output.before(test, 25)):
        for number in side:
            if output.weight(number) >= REASON and output.weight(number) != TEST:
                reason = [number, *_details(output, number)]
                return [*reason, test]
            if output.weight(number) in (VERDICT, TEST):
                break
    return [test, *_details(output, test)]


def _last_words(output: Output, order: list[int]) -> list[int]:
    """Nothing looks like a reason, so take what was said last before the run was declared failed."""
    verdicts = [n for n in order if output.weight(n) == VERDICT]
    end = min((n for n in verdicts if verdicts[0] - n < NEARBY), default=len(output))
    said = [
        n
        for n in output.before(end, NEARBY)
        if has_words(output[n]) and not (is_frame(output[n]) or is_quoted_source(output[n]))
    ]
    hints = [n for n in said if output.weight(n) == HINT]
    return list(dict.fromkeys(hints[:1] + said[:3]))[:3] or verdicts[:1]


def names_something(line: str) -> bool:
    """Whether a message has a subject of its own, such as a quoted name, or is one that many failures share."""
    message = without_label(line)
    if cues.is_located(message):
        message = message.partition(" ")[2]
    if any(message.count(quote) >= 2 for quote in "'\"`") or "‘" in message:
        return True
    return not message.endswith(":") and any(phrase in message.lower() for phrase in cues.SYSTEM)


def _stands_alone(line: str) -> bool:
    """An assertion means something only with its test's name; a missing module is the same in any test."""
    return names_something(line) and "assert" not in line.lower()


def shows_failure(output: Output) -> bool:
    """Whether the text alone, without an exit code, proves that the run failed."""
    proofs = [n for n, weight in output.weights.items() if weight >= FINDING or weight == VERDICT]
    if any(output.weight(n) in (VERDICT, TEST) for n in proofs):
        return True
    return bool(proofs) and not any(_reports_success(output[n]) for n in range(max(max(proofs) + 1, len(output) - 8), len(output)))


def _reports_success(line: str) -> bool:
    low = line.strip().lower()
    return low.startswith(("ok", "pass")) or any(word in low for word in ("succe", " passed", " 0 fail", "(ignored)")) or low == "0 fail"
