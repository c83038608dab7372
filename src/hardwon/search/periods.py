"""Date words. They are measured from the newest event and never from the clock, so an answer can be had again."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from msgspec import Struct

MONTHS = "january february march april may june july august september october november december"
_MONTH = f"({MONTHS.replace(' ', '|')})"
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
Days = tuple[date, date]
"""The first and the last."""


class Period(Struct, frozen=True):
    words: str
    since: str
    until: str


def _back(today: date, first: int, last: int = 0) -> Days:
    return today - timedelta(first), today - timedelta(last)


def _ago(today: date, count: str, unit: str) -> Days:
    days = _DAYS[unit]
    middle = days * (int(count) if count.isdecimal() else 1)
    return _back(today, middle + days // 2, middle - days // 2)


def _month(today: date, name: str, year: str | None = None) -> Days:
    month = next(number for number, known in enumerate(MONTHS.split(), 1) if known == name)
    first = date(int(year) if year else today.year - (month > today.month), month, 1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


RULES: tuple[tuple[str, Callable[..., Days]], ...] = (
    (r"(?:on|from) (\d{4}-\d\d-\d\d)", lambda _, day: _back(date.fromisoformat(day), 0)),  # on 2026-03-02
    (r"since (\d{4}-\d\d-\d\d)", lambda today, day: (date.fromisoformat(day), today)),  # since 2026-03-02
    (rf"since {_MONTH}(?: (\d{{4}}))?", lambda today, *month: (_month(today, *month)[0], today)),  # since March
    (rf"(?:in|during|last) {_MONTH}(?: (\d{{4}}))?", _month),  # in March 2026
    (r"(\d{1,3}|an?|one) (day|week|month|year)s? ago", _ago),  # 3 weeks ago
    (r"(?:last|past) (\d{1,3}) (day|week|month)s", lambda today, n, unit: _back(today, int(n) * _DAYS[unit])),
    (r"this (week|month|year)", lambda today, unit: _back(today, _DAYS[unit])),  # this week
    # The newest event may itself be of yesterday, or of last week.
    (r"(?:last|past) (week|month|year)", lambda today, unit: _back(today, 2 * _DAYS[unit])),  # last week
    (r"yesterday|last night", lambda today: _back(today, 1)),
    (r"today|this morning", lambda today: _back(today, 0)),
    (r"recently|lately|the other day", lambda today: _back(today, 14)),
)


def find_period(text: str, newest: Callable[[], str]) -> Period | None:
    """`newest` gives the time of the newest event, and is called only if the text has date words."""
    for pattern, days in RULES:
        if found := re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE | re.ASCII):
            try:
                first, last = days(date.fromisoformat(newest()[:10]), *(g and g.lower() for g in found.groups()))
                return Period(found[0], first.isoformat(), (last + timedelta(1)).isoformat())
            except (ValueError, OverflowError):  # no such day, or nothing is stored
                continue
    return None
