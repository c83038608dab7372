"""From one line to the records on it: quickly where it is well formed, forgivingly where it is not."""

import json
import re
from typing import Any

import msgspec

from hardwon.agents.transcripts.dialect import Dialect

_LENIENT = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s\0\ufeff\x1a]*")


def decode(line: bytes, dialect: Dialect) -> tuple[list[Any], str]:
    """The records that the dialect has a use for, and what is wrong with the line, if anything."""
    try:
        return [dialect.decoder.decode(line)], ""
    except (ValueError, RecursionError):
        objects, problem = parse(line)
    records = []
    for value in filter(dialect.concerns, objects):
        try:
            records.append(msgspec.convert(value, dialect.decoder.type))
        except (ValueError, RecursionError) as error:
            problem = f"the record has an unknown shape ({error})"
    return records, problem


def parse(line: bytes) -> tuple[list[dict[str, Any]], str]:
    """The JSON objects on a line. Allows comments, glued objects, padding, lone surrogates and a byte order mark."""
    text = line.decode("utf-8", "replace")
    problem = "" if text.encode() == line else "some characters are not UTF-8 and were replaced"
    objects, at = [], 0
    while (gap := _GAP.match(text, at)) and (at := gap.end()) < len(text) and not text.startswith("//", at):
        if text[at] == "[":
            return objects, "the line starts an array; `jq -c '.[]'` turns one into lines"
        if text[at] != "{":
            return objects, "the line is not a JSON object"
        try:
            value, at = _LENIENT.raw_decode(text, at)
        except RecursionError:
            return objects, "the record is nested too deeply"
        except ValueError as error:
            return objects, f"the line is not valid JSON ({str(error).partition(': line')[0].removesuffix(' at')})"
        objects.append(value)
    return objects, problem
