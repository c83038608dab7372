"""What any value must pass through before it is logged."""

from typing import Any

from hardwon.redact import redact_all
from hardwon.text.plain import printable


def storable(value: Any) -> Any:
    """Control characters go first, so that none can hide a secret from the redactor."""
    return redact_all(_printable(value))


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_printable(key): _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value
