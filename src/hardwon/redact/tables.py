"""Secrets that are named on another line: by a table's heading, or by the kind of a Kubernetes object."""

from collections.abc import Iterator

from hardwon.redact.scan import Scan, Span, pattern, unquoted
from hardwon.redact.values import is_mixed, is_name, is_stand_in

_WIDEST, _MOST_ROWS = 300, 200
_BORDER = r" *[|│\t] *| {2,}|(?<! ),(?! )"
_RULE = r"[-+=|:─┼├┤ ]*$"


def column(text: str, start: int, end: int) -> list[tuple[int, int]] | None:
    """The values below the name at this place, or None if it heads no column."""
    if not pattern(r" *[|│\t\n]|  |,\w").match(text, end):
        return None
    first, last = text.rfind("\n", max(start - _WIDEST, 0), start) + 1, text.find("\n", end, end + _WIDEST)
    if last < 0 or start - first > _WIDEST:
        return None
    heads = _cells(text, first, last)
    alone = len(heads) == 1 and not text.startswith("---", last + 1)
    if (
        alone
        or (start, end) not in heads
        or not all(pattern(r"[A-Za-z_ -]{1,30}$").match(text, a, b) for a, b in heads)
    ):
        return None
    found, place = [], heads.index((start, end))
    for _ in range(_MOST_ROWS):
        first, last = last + 1, stop if (stop := text.find("\n", last + 1)) >= 0 else len(text)
        if first >= last or last - first > 4 * _WIDEST:
            break
        if not pattern(_RULE).match(text, first, last):
            if len(cells := _cells(text, first, last)) != len(heads) or text.startswith(
                text[start:end], cells[place][0]
            ):  # another table
                break
            a, b = unquoted(text, *cells[place])
            if (
                is_mixed(value := text[a:b])
                and b - a > 5
                and not is_stand_in(value)
                and (value.isalnum() or not is_name(value))
            ):
                found.append((a, b))
    return found or None


def kubernetes(scan: Scan) -> Iterator[Span]:
    """The values of a Secret, whatever their keys."""
    if not pattern(r'kind"?: "?Secret\b|stringData:').search(scan.text):
        return
    for block in pattern(r'(?m)^([-+]? *)"?(?:data|stringData)"?:(?: \{)?((?:\n\1 .*)+)').finditer(scan.text):
        for entry in pattern(r'(?m)^[-+]? +"?([\w.-]+)"?: (\S+?),?$').finditer(scan.text, *block.span(2)):
            start, end = unquoted(scan.text, *entry.span(2))
            if end - start > 5 and not (is_name(value := scan.text[start:end]) or is_stand_in(value)):
                yield start, end, "secret"


def _cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    start += len(line := text[start:end]) - len(line.lstrip())
    edges = [start, *(at for border in pattern(_BORDER).finditer(text, start, end) for at in border.span()), end]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
