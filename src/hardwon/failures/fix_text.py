"""A known fix as text. It is worded as history, never as an order, since an agent may be the reader."""

from msgspec.structs import replace

from hardwon.failures.harm import warning
from hardwon.failures.types import KnownFix, Step
from hardwon.text.plain import clip, count_tokens, one_line

# (diff lines of an edit, characters of a command, characters of a remark, steps), from the fullest to the barest
SIZES = (
    (14, 600, 800, 8),
    (8, 400, 400, 8),
    (4, 240, 240, 8),
    (2, 160, 160, 8),
    (1, 100, 120, 8),
    (0, 100, 100, 8),
    (0, 80, 0, 3),
    (0, 60, 0, 1),
)


def case_text(fix: KnownFix) -> str:
    lines = [f"Failed: {_brief(fix.command)}", *_indented(fix.error, 2), "Fixed by:"]
    if fix.harm:
        lines.insert(-1, warning(fix.harm))
    for step in fix.steps:
        first, _, rest = step.text.partition("\n")
        lines += [f"  {'edit' if step.kind == 'edit' else '$'} {first}", *_indented(rest, 4)]
    check = "The same command" if fix.check == fix.command else _brief(fix.check)
    if not (fix.steps and fix.steps[-1].text == fix.check):
        lines.append(f"Then: {check} {'passed' if fix.passed else 'got past this error'}.")
    if fix.explanation:
        lines.append(f"The agent said: {fix.explanation}")
    lines.append(f"Record: {track_record(fix)}.")
    if fix.doubt:
        lines.append(f"Unverified: {fix.doubt}.")
    return "\n".join(lines)


def track_record(fix: KnownFix) -> str:
    failed = f", failed {_times(fix.failed)}" if fix.failed else ""
    last = f", last worked on {fix.time[:10]}" if fix.time else ""
    return f"worked {_times(fix.worked)}{failed}{last}"


def shortened(fix: KnownFix, tokens: int) -> KnownFix | None:
    """The fullest form of a fix whose text fits `tokens`, if any does."""
    for diff, command, remark, most in SIZES:
        steps = tuple(_short_step(step, diff, command) for step in fix.steps[:most])
        left_out = len(fix.steps) - len(steps)
        explanation = clip(fix.explanation, remark) if remark else ""
        form = replace(fix, steps=steps, error=clip(fix.error, max(remark, 100)), explanation=explanation)
        if left_out:
            form = replace(form, steps=(*steps[:-1], Step(steps[-1].kind, f"{steps[-1].text}\n… and {left_out} more")))
        if count_tokens(case_text(form)) <= tokens:
            return form
    return None


def _short_step(step: Step, diff_lines: int, characters: int) -> Step:
    if step.kind == "command":
        return Step("command", clip(step.text, characters))
    path, *lines = step.text.split("\n")
    if len(lines) > diff_lines:
        # What was added says more than what was removed.
        order = sorted(range(len(lines)), key=lambda index: not lines[index].startswith("+"))
        lines = [lines[index] for index in sorted(order[:diff_lines]) if lines[index] != "…"] + ["…"] * bool(diff_lines)
    return Step("edit", "\n".join([clip(path, 200), *(clip(line, characters) for line in lines)]))


def _brief(command: str) -> str:
    return clip(one_line(command), 120)


def _indented(text: str, width: int) -> list[str]:
    return [" " * width + line for line in text.splitlines()]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
