"""Trying again after a fault that may pass."""

import time
from collections.abc import Iterable, Iterator

LONGEST_WAIT = 30.0


class Attempt:
    def __init__(self, wait: float | None) -> None:
        self.is_last = wait is None
        self.wait = wait or 0.0
        """Before the next one, in seconds."""

    def heed(self, retry_after: str | None) -> None:
        """Wait as long as a server's `Retry-After` header asks."""
        if retry_after and retry_after.isdecimal():
            self.wait = float(retry_after)


def attempts(waits: Iterable[float]) -> Iterator[Attempt]:
    """One more than there are waits, each after the wait of the one before. Leave the loop on success."""
    for wait in waits:
        yield (attempt := Attempt(wait))
        time.sleep(min(attempt.wait, LONGEST_WAIT))
    yield Attempt(None)
