"""Replacing secrets in text with `[REDACTED:kind]`, before anything is stored or sent.

A secret is known by its provider's shape (`keys`), by where it stands (`places`), by the name it is given (`names`,
`tables`) or by its looks (`looks`); `conversation` adds what only the turns around it tell. The hook imports this
package, so it uses the standard library only and loads a rule when a text first needs it.
A rule runs only where a cheap test says that it may fit, and looks ahead within bounds, which keeps the time linear.
"""

from functools import cache, lru_cache
from importlib import import_module

from hardwon.redact import places
from hardwon.redact.scan import LONG_RUN, MARKER, WORDS, Scan, Span

TYPE_CHECKING = False  # importing `typing` would cost the hook more than all of this package
if TYPE_CHECKING:
    from typing import Any

__all__ = ["redact", "redact_all", "replaced", "secret_kinds", "secrets_in"]

VERSION = 2
"""Raise it when the rules catch more: what is stored is then redacted again."""
_SHORTEST = len("pwd=abc")
_PASSES = 5
_REMEMBERED, _LONGEST_REMEMBERED = 1024, 4000
"""Many texts were seen just before: commands are repeated, and quoted in cases."""
_CAPITALS_AND_DIGITS = bytes(ord("A" if 65 <= byte <= 90 else "0" if 48 <= byte <= 57 else " ") for byte in range(256))
_SMALL = b"abcdefghijklmnopqrstuvwxyz!@#$%^&*"


def redact(text: str) -> str:
    """The text with each secret replaced by `[REDACTED:kind]`. Redacting it again changes nothing."""
    # A marker can bring the next secret within a pattern's reach, so go on until nothing is found.
    for _ in range(_PASSES):
        if not (spans := secrets_in(text)):
            break
        text = replaced(text, spans)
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
    return list(dict.fromkeys(kind for _, _, kind in secrets_in(text)))


def _redact_field(key: object, value: object) -> object:
    if not (isinstance(key, str) and isinstance(value, str)):
        return redact_all(value)
    value, opening = redact(value), f'"{key}": "'
    if "\n" in value or not any(word in key.lower() for word in (*WORDS, "cookie")):
        return value
    shift, field = len(opening), opening + value.replace('"', "'") + '"'
    return replaced(
        value, [(start - shift, end - shift, kind) for start, end, kind in secrets_in(field) if start >= shift]
    )


def replaced(text: str, spans: list[Span]) -> str:
    pieces, at = [], 0
    for start, end, kind in spans:
        pieces += text[at:start], f"{MARKER}{kind}]"
        at = end
    return "".join([*pieces, text[at:]])


def secrets_in(text: str) -> list[Span]:
    """Spans in order and without overlap. Of two that start together, the more specific rule names the kind."""
    if len(text) < _SHORTEST:
        return []
    return list(_remembered_spans(text)) if len(text) <= _LONGEST_REMEMBERED else _spans(text)


def _spans(text: str) -> list[Span]:
    spans: list[Span] = []
    for start, end, kind in sorted(_found(Scan(text)), key=lambda span: span[0]):
        if text.endswith(MARKER, 0, start) or (kind != "private-key" and MARKER in text[start:end]):
            continue
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1]), spans[-1][2]
        else:
            spans.append((start, end, kind))
    return spans


_remembered_spans = lru_cache(_REMEMBERED)(_spans)


@cache
def _rules(name: str) -> "Any":
    return import_module(f"hardwon.redact.{name}")


def _found(scan: Scan) -> list[Span]:
    found: list[Span] = []
    if LONG_RUN in scan.words or "PRIVATE KEY" in scan.text:
        found += _rules("keys").find(scan)
    found += places.find(scan)
    if words := [word for word in WORDS if word in scan.lower]:
        found += _rules("names").find(scan, words)
        found += _rules("looks").dull_keys(scan) if LONG_RUN in scan.words else ()
    if "Secret" in scan.text or "stringData" in scan.text:
        found += _rules("tables").kubernetes(scan)
    outline = scan.plain.translate(_CAPITALS_AND_DIGITS, _SMALL)
    if b"A0" in outline or b"0A" in outline:  # some word has both
        taken = bytearray(len(scan.text))  # the other rules know better where a secret ends
        for start, end, _ in found:
            taken[start:end] = b"x" * (end - start)
        found += [span for span in _rules("looks").find(scan) if not any(taken[span[0] : span[1]])]
    return found
