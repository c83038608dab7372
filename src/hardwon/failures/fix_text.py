"""A known fix as text. It is worded as history, never as an order, since an agent may be the reader."""

from msgspec.structs import replace

from hardwon.failures.abridge import names_in, short_diff
from hardwon.failures.harm import warning
from hardwon.failures.types import STOPPED, KnownFix, Step
from hardwon.text.plain import clip, count_tokens, one_line

OUTLINE_TOKENS = 160
# (diff lines of an edit, characters of a command, characters of a remark, steps), from the fullest to the barest
SIZES = (
    (14, 600, 800, 8),
    (6, 400, 400, 8),
    (4, 240, 240, 8),
    (2, 160, 160, 8),
    (1, 100, 120, 8),
    (0, 100, 100, 8),
    (0, 80, 0, 3),
    (0, 60, 0, 1),
)


def case_text(fix: KnownFix) -> str:
    lines = [warning(fix.harm)] if fix.harm else []
    if not fix.doubt and (both := instead(fix)):
        lines += [both, *_indented(fix.error, 2)]
    else:
        heading = "Fixed before by:" if fix.doubt == STOPPED else "Worked instead:" if fix.wrong else "Fixed by:"
        heading = heading if fix.check else "Answered with:"
        lines += [f"Failed: {_brief(fix.wrong or fix.command)}", *_indented(fix.error, 2), heading]
        for step in fix.steps:
            first, _, rest = step.text.partition("\n")
            mark = "edit" if step.kind == "edit" else "call" if first.startswith("mcp__") else "$"
            lines += [f"  {mark} {first}", *_indented(rest, 4)]
    if not fix.check:
        lines.append("The error did not come back, but the failed command was not checked again.")
    elif not (fix.steps and fix.steps[-1].text == fix.check):
        check = "The same command" if fix.check == fix.command else _brief(fix.check)
        lines.append(f"Then: {check} {'passed' if fix.passed else 'got past this error'}.")
    elif not fix.passed:
        lines.append("That got past this error, and stopped at another.")
    if fix.explanation:
        lines.append(f"The agent said: {fix.explanation}")
    lines.append(f"Record: {track_record(fix)}.")
    if fix.doubt:
        lines.append("This fix has stopped working." if fix.doubt == STOPPED else f"Unverified: {fix.doubt}.")
    return "\n".join(lines)


def instead(fix: KnownFix) -> str:
    """A corrected command in one line, if it fits one."""
    working = fix.steps[0].text if fix.wrong and fix.passed else ""
    if not working or fix.harm or working == fix.wrong or any(mark in fix.wrong + working for mark in "`\n"):
        return ""
    return f"`{fix.wrong}` fails here; `{working}` works."


def track_record(fix: KnownFix) -> str:
    failed = f", failed {_times(fix.failed)}" if fix.failed else ""
    if not fix.check:
        return f"was taken {_times(fix.worked)}{failed}" + (f", last on {fix.time[:10]}" if fix.time else "")
    last = f", last worked on {fix.time[:10]}" if fix.time else ""
    return f"worked {_times(fix.worked)}{failed}{last}"


def shortened(fix: KnownFix, tokens: int) -> KnownFix | None:
    """The fullest form of a fix whose text fits `tokens`, if any does."""
    if count_tokens(case_text(fix)) <= tokens:
        return fix
    names = names_in(fix.error)
    for diff, command, remark, most in SIZES:
        steps = tuple(_short_step(step, names, diff, command) for step in fix.steps[:most])
        left_out = len(fix.steps) - len(steps)
        explanation = clip(fix.explanation, remark) if remark else ""
        check = steps[-1].text if fix.check == fix.steps[-1].text else fix.check
        form = replace(
            fix,
            steps=steps,
            check=check,
            wrong=clip(fix.wrong, command),
            error=clip(fix.error, max(remark, 100)),
            explanation=explanation,
        )
        if left_out:
            form = replace(form, steps=(*steps[:-1], Step(steps[-1].kind, f"{steps[-1].text}\n… and {left_out} more")))
        if count_tokens(case_text(form)) <= tokens:
            return form
    return None


def outlined(fix: KnownFix) -> KnownFix:
    """A case that is only similar gets little room."""
    return shortened(fix, OUTLINE_TOKENS) or fix


def _short_step(step: Step, names: set[str], diff_lines: int, characters: int) -> Step:
    if step.kind == "command":
        return Step("command", clip(step.text, characters))
    path, *lines = step.text.split("\n")
    return Step("edit", "\n".join([clip(path, 200), *short_diff(lines, names, diff_lines, characters)]))


def _brief(command: str) -> str:
    return clip(one_line(command), 120)


def _indented(text: str, width: int) -> list[str]:
    return [" " * width + line for line in text.splitlines()]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
