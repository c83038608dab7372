"""Readers for the conversation files of Claude Code, Codex and pi, and for plain chat files.

The names load on first use, so that an ingest which finds nothing new pays for `folders` alone.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hardwon.sources.transcripts.reader import EmptyTranscript, ForeignFile, NotATranscript, Reader, open_transcript
    from hardwon.sources.transcripts.resuming import resume_command

__all__ = ["EmptyTranscript", "ForeignFile", "NotATranscript", "Reader", "open_transcript", "resume_command"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'resuming' if name == 'resume_command' else 'reader'}"), name)
