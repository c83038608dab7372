"""Date words. They are measured from the newest event and never from the clock, so an answer can be had again."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.text.plain import clip

MONTHS = "january february march april may june july august september october november december"
_MONTH = f"({MONTHS.replace(' ', '|')})"
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ISO, _DAY, _YEAR = r"(\d{4}-\d\d-\d\d)", r"(\d\d?)(?:st|nd|rd|th)?", r"(?:,? (\d{4}))?"
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
Days = tuple[date, date]
"""The first and the last."""


class Period(Struct, frozen=True):
    words: str
    since: str
    until: str

    @property
    def days(self) -> str:
        last = (date.fromisoformat(self.until) - timedelta(1)).isoformat()
        return last if last == self.since else f"{self.since} to {last}"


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


def _between(_: date, first: str, last: str) -> Days:
    return date.fromisoformat(first), date.fromisoformat(last)


def _weekday(today: date, name: str) -> Days:
    days = (today.weekday() - WEEKDAYS.index(name)) % 7
    return _back(today, days, days)


def _day(today: date, name: str, day: str, year: str | None) -> Days:
    found = _month(today, name, year)[0].replace(day=int(day))
    return found, found


RULES: tuple[tuple[str, Callable[..., Days]], ...] = (
    (rf"(?:between|from) {_ISO} (?:and|to|until) {_ISO}", _between),
    (rf"(?:on|from) {_ISO}", lambda _, day: _back(date.fromisoformat(day), 0)),  # on 2026-03-02
    (rf"since {_ISO}", lambda today, day: (date.fromisoformat(day), today)),  # since 2026-03-02
    (rf"on {_MONTH} {_DAY}{_YEAR}", _day),  # on March 2, 2026
    (rf"on (?:the )?{_DAY} (?:of )?{_MONTH}{_YEAR}", lambda today, day, name, year: _day(today, name, day, year)),
    (rf"(?:on|last) ({'|'.join(WEEKDAYS)})", _weekday),  # on Friday
    (rf"since {_MONTH}{_YEAR}", lambda today, *month: (_month(today, *month)[0], today)),  # since March
    (rf"(?:in|during|last) {_MONTH}{_YEAR}", _month),  # in March 2026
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


def bounds(since: str | None, until: str | None) -> tuple[str, str]:
    """Two days that both count, as a `Filter` takes them."""
    first, after = _bound(since, 0), _bound(until, 1)
    if first and after and first >= after:
        raise HardwonError(f"No day is both since {since} and until {until}. Swap them.")
    return first, after


def _bound(text: str | None, later: int) -> str:
    try:
        return (date.fromisoformat(text) + timedelta(later)).isoformat() if text else ""
    except (ValueError, OverflowError):
        raise HardwonError(f'"{clip(text or "", 40)}" is no day. Write it as 2026-03-02.') from None
