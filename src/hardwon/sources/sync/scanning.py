"""Calling a connector: with retries, and so that nothing it raises goes further than its own source."""

from collections.abc import Iterator

from hardwon.errors import HardwonError, Unavailable
from hardwon.redact import redact
from hardwon.retry import attempts
from hardwon.sources.configured import ConfiguredSource
from hardwon.sources.connector import Folders
from hardwon.text.plain import one_line, printable
from hardwon.types.documents import Deferred, Document, Entry, Found, Skipped

BACKOFF_SECONDS = (0.5, 2.0, 5.0)
OUTAGE = 3
"""After so many items in a row that stayed unavailable, it is the source that is down."""


class SourceFailed(HardwonError):
    """The source could not be listed to its end."""


class Scanner:
    def __init__(self, source: ConfiguredSource, folders: Folders) -> None:
        self._source, self._folders = source, folders
        self._unavailable = 0

    def scan(self) -> Iterator[Found]:
        """A listing that breaks off starts again, so an item may come twice."""
        for attempt in attempts(BACKOFF_SECONDS):
            try:
                yield from self._source.connector(self._source.settings, self._folders).scan()
                return
            except Exception as error:
                if attempt.is_last or not isinstance(error, Unavailable):
                    raise SourceFailed(explained(error)) from error

    def read(self, item: Deferred) -> Document | Entry | Skipped:
        failure = Exception()
        for _ in attempts(BACKOFF_SECONDS):
            try:
                found = item.read()
                self._unavailable = 0
                return found
            except Exception as error:
                if not isinstance(failure := error, Unavailable):
                    break
        else:
            self._unavailable += 1
        if self._unavailable >= OUTAGE:
            raise SourceFailed(explained(failure)) from failure
        return Skipped(item.path, explained(failure), failed=True, key=item.key)


def explained(error: Exception) -> str:
    """Fit to be shown and kept. A plug-in or a converter may raise anything, with anything in its message."""
    return shown(str(error) if isinstance(error, HardwonError) else f"{type(error).__name__}: {error}")


def shown(text: str) -> str:
    return redact(one_line(printable(text)))
