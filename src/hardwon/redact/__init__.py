"""Replacing secrets in text with `[REDACTED:kind]`, before anything is stored or sent.

A secret is known by its own shape (`keys`), by where it stands (`places`) or by the name it is given (`names`). The
hook imports this package, so it uses the standard library only and loads a rule when a text first needs it.
Every pattern starts at a literal and looks ahead within bounds, which keeps the time linear.
"""

from hardwon.redact import places
from hardwon.redact.scan import LONG_RUN, MARKER, WORDS, Scan, Span

TYPE_CHECKING = False  # importing `typing` would cost the hook more than all of this package
if TYPE_CHECKING:
    from typing import Any

__all__ = ["redact", "redact_all", "secret_kinds"]

_SHORTEST = len("pwd=abc")
_PASSES = 5


def redact(text: str) -> str:
    """The text with each secret replaced by `[REDACTED:kind]`. Redacting it again changes nothing."""
    # A marker can bring the next secret within a pattern's reach, so go on until nothing is found.
    for _ in range(_PASSES):
        if not (spans := _secrets(text)):
            break
        text = _replace(text, spans)
    return text


def redact_all(value: "Any") -> "Any":
    """Redact every string in nested dictionaries, lists and tuples. A key such as `password` counts as a name."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact_all(key): _redact_field(key, item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_all(item) for item in value]
    return tuple(map(redact_all, value)) if isinstance(value, tuple) else value


def secret_kinds(text: str) -> list[str]:
    """The kinds of secret in the text, each once, in order of appearance."""
    return list(dict.fromkeys(kind for _, _, kind in _secrets(text)))


def _redact_field(key: object, value: object) -> object:
    if not (isinstance(key, str) and isinstance(value, str)):
        return redact_all(value)
    value, opening = redact(value), f'"{key}": "'
    if "\n" in value or not any(word in key.lower() for word in (*WORDS, "cookie")):
        return value
    shift, field = len(opening), opening + value.replace('"', "'") + '"'
    return _replace(
        value, [(start - shift, end - shift, kind) for start, end, kind in _secrets(field) if start >= shift]
    )


def _replace(text: str, spans: list[Span]) -> str:
    pieces, at = [], 0
    for start, end, kind in spans:
        pieces += text[at:start], f"{MARKER}{kind}]"
        at = end
    return "".join([*pieces, text[at:]])


def _secrets(text: str) -> list[Span]:
    """Spans in order and without overlap. Of two that start together, the more specific rule names the kind."""
    if len(text) < _SHORTEST:
        return []
    spans: list[Span] = []
    for start, end, kind in sorted(_found(Scan(text)), key=lambda span: span[0]):
        if text.endswith(MARKER, 0, start) or (kind != "private-key" and MARKER in text[start:end]):
            continue
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1]), spans[-1][2]
        else:
            spans.append((start, end, kind))
    return spans


def _found(scan: Scan) -> list[Span]:
    found: list[Span] = []
    if LONG_RUN in scan.words or "PRIVATE KEY" in scan.text:
        from hardwon.redact.keys import find as find_keys

        found += find_keys(scan)
    found += places.find(scan)
    if any(word in scan.lower for word in WORDS):
        from hardwon.redact.names import find as find_named

        found += find_named(scan)
    return found
