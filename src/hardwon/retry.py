"""Trying again after a fault that may pass."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

LONGEST_WAIT = 30.0


class Attempt:
    def __init__(self, wait: float | None) -> None:
        self.is_last = wait is None
        self.wait = wait or 0.0
        """Before the next one, in seconds."""

    def heed(self, retry_after: str | None) -> None:
        """Wait as long as a server's `Retry-After` header asks, in seconds or as a date."""
        from email.utils import parsedate_to_datetime

        if retry_after and retry_after.replace(".", "", 1).isdecimal():
            self.wait = float(retry_after)
        elif retry_after:
            with suppress(ValueError, OverflowError):
                self.wait = max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0.0)


def attempts(waits: Iterable[float]) -> Iterator[Attempt]:
    """One more than there are waits, each after the wait of the one before. Leave the loop on success."""
    for wait in waits:
        yield (attempt := Attempt(wait))
        time.sleep(min(attempt.wait, LONGEST_WAIT))
    yield Attempt(None)
