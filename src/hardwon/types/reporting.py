"""How long work tells its caller what is going on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """The default shows no progress, and warns through `logging`."""

    def warn(self, message: str) -> None:
        import logging

        logging.getLogger("hardwon").warning(message)

    @contextmanager
    def task(self, description: str, total: int | None) -> Iterator[Callable[[int], None]]:
        """Yields a function to call with each amount of work done."""
        yield lambda amount: None
