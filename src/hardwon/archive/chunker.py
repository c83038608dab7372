"""Turns into chunks: one message, or a part of a long one, with the tool turns that follow it."""

from collections import deque
from collections.abc import Iterator

from hardwon.ids import stable_id
from hardwon.text.plain import CHARACTERS_PER_TOKEN, count_tokens
from hardwon.types.gating import Chunk
from hardwon.types.turns import Position, Turn

MAX_TOKENS = 1200
MAX_CALLS = 50
"""A chunk holds the latest calls only, so that an agent that works for hours without a word costs no memory."""

BOUNDS = ("\n\n", "\n", ". ", "。", "? ", "! ", " ")
"""Where a long message may be cut, the best place first."""


class Chunker:
    """Collects one transcript's turns. A chunk is closed by the next message, or by `flush`."""

    def __init__(self, subagent: bool = False) -> None:
        self._subagent = subagent
        self._before: Turn | None = None
        self._open: Turn | None = None
        self._calls: deque[Turn] = deque(maxlen=MAX_CALLS)

    def feed(self, turn: Turn) -> list[Chunk]:
        """Take the next turn and return the chunks that it closes."""
        if turn.role == "tool":
            if self._open:
                self._calls.append(turn)
            return []
        if turn.role == "recalled" or not turn.text.strip():
            return []
        closed = self.flush()
        self._open = turn
        return closed

    def flush(self) -> list[Chunk]:
        """Close the open message, because the agent has stopped."""
        if self._open is None:
            return []
        message, calls = self._open, tuple(self._calls)
        chunks = [
            Chunk(
                id=stable_id(message.id, "chunk", ordinal),
                turn=message,
                start=start,
                end=end,
                calls=calls if end == len(message.text) else (),
                before=self._before,
                subagent=self._subagent,
            )
            for ordinal, (start, end) in enumerate(_parts(message.text))
        ]
        self._before, self._open = message, None
        self._calls.clear()
        return chunks

    @property
    def resume(self) -> Position | None:
        """Where to read from so that the next chunk to close is built again with the same `before`.

        That reading also closes the message which serves as `before` once more, this time without its own
        context, so the caller skips chunks whose ids it has already decided.
        """
        earliest = self._before or self._open
        return earliest.resume if earliest else None


def _parts(text: str) -> Iterator[tuple[int, int]]:
    """Spans that cover `text`, each of at most `MAX_TOKENS`."""
    start = 0
    while start < len(text):
        window = text[start : start + MAX_TOKENS * CHARACTERS_PER_TOKEN]
        while (tokens := count_tokens(window)) > MAX_TOKENS:
            window = window[: len(window) * MAX_TOKENS // tokens]
        end = start + (len(window) if start + len(window) == len(text) else _last_bound(window))
        yield start, end
        start = end


def _last_bound(window: str) -> int:
    for bound in BOUNDS:
        found = window.rfind(bound, len(window) // 2)
        if found >= 0:
            return found + len(bound)
    return len(window)
