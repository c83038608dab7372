"""A transcript file as lines of UTF-8, whether it is plain, compressed, packed or saved as UTF-16."""

import codecs
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from hardwon.agents.transcripts.packed import lines_of

MAX_LINE_BYTES = 64 * 2**20
MAX_EXPANSION = 1000
"""A compressed file may grow this many times, or to `MAX_LINE_BYTES` if that is more."""

_BLOCK = 2**16
_BUFFER = 2**18
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


class Unreadable(Exception):
    """Nothing beyond this point of the file can be read."""


@contextmanager
def open_at(path: Path, offset: int) -> Iterator[BinaryIO]:
    """The content of the file from `offset` on. Offsets count bytes after decompressing and converting to UTF-8."""
    if packed := lines_of(path):
        yield io.BufferedReader(_Blocks(_unpack(packed), skip=offset), _BLOCK)
        return
    with path.open("rb", buffering=_BUFFER) as file:
        head = file.read(4)
        file.seek(0)
        if head == _ZSTD_MAGIC:
            blocks = _decompress(file)
        elif not (encoding := json.detect_encoding(head)).startswith("utf-8"):
            text = codecs.iterdecode(iter(lambda: file.read(_BLOCK), b""), encoding, errors="replace")
            blocks = codecs.iterencode(text, "utf-8")
        else:
            file.seek(offset)
            yield file
            return
        yield io.BufferedReader(_Blocks(blocks, skip=offset), _BLOCK)


def read_lines(stream: BinaryIO) -> Iterator[tuple[bytes | None, int]]:
    """Each line with its size in bytes. A line over the limit is passed over and given as None."""
    while line := stream.readline(MAX_LINE_BYTES):
        size = len(line)
        if size < MAX_LINE_BYTES or line.endswith(b"\n"):
            yield line, size
            continue
        while not line.endswith(b"\n"):
            if not (line := stream.readline(_BLOCK)):
                raise Unreadable(f"the line is longer than {MAX_LINE_BYTES // 2**20} MiB")
            size += len(line)
        yield None, size


def _unpack(lines: Iterator[bytes]) -> Iterator[bytes]:
    try:
        yield from lines
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from error
    except (LookupError, TypeError, AttributeError) as error:
        raise Unreadable(f"it has an unknown shape ({error})") from error


def _decompress(file: BinaryIO) -> Iterator[bytes]:
    import zstandard

    room = max(MAX_LINE_BYTES, MAX_EXPANSION * os.fstat(file.fileno()).st_size)
    stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
    try:
        while block := stream.read1(_BLOCK):
            room -= len(block)
            if room < 0:
                raise Unreadable(f"it expands over {MAX_EXPANSION} times; if it is sound, unpack it with `zstd -d`")
            yield block
    except zstandard.ZstdError as error:
        raise Unreadable(f"its compressed data is damaged ({error})") from error


class _Blocks(io.RawIOBase):
    """An iterator of bytes as a stream, without its first `skip` bytes."""

    def __init__(self, blocks: Iterator[bytes], skip: int) -> None:
        self._blocks, self._skip, self._rest = blocks, skip, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            if (block := next(self._blocks, None)) is None:
                return 0
            self._rest, self._skip = block[self._skip :], max(self._skip - len(block), 0)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
