"""What hooks keep under `hooks/` in the store. None of it is memory, and all of it can be deleted."""

import json
import os
import time

from hardwon.agents.defaults import DEFAULT_OPTIONS
from hardwon.home import write_atomically
from hardwon.ids import stable_id

ERRORS_BYTES = 64_000


def folder(home: str, *names: str) -> str:
    """Made if it is missing. The store's own folder is private from the start."""
    path = os.path.join(home, "hooks", *names)
    if not os.path.isdir(path):
        os.makedirs(home, mode=0o700, exist_ok=True)
        os.makedirs(path, exist_ok=True)
    return path


def touch(home: str, name: str) -> None:
    with open(os.path.join(folder(home), name), "wb"):
        pass


def touched(home: str, name: str) -> float | None:
    try:
        return os.path.getmtime(os.path.join(home, "hooks", name))
    except OSError:
        return None


def options(home: str) -> dict:
    """The `agents` section of the config. Parsing YAML takes longer than a hook may, so it is done once an edit."""
    try:
        with open(os.path.join(home, "config.yaml"), "rb") as file:
            config = file.read(1 << 20)
    except FileNotFoundError:
        return DEFAULT_OPTIONS
    if b"agents" not in config.replace(b"\0", b""):  # Windows may have written UTF-16
        return DEFAULT_OPTIONS
    path, version = os.path.join(folder(home), "options.json"), stable_id(config)
    try:
        with open(path, "rb") as file:
            return DEFAULT_OPTIONS | json.load(file)[version]
    except (OSError, ValueError, LookupError, TypeError):
        from hardwon.agents.options import parse_options

        write_atomically(path, json.dumps({version: (parsed := parse_options(home))}).encode(), durable=False)
        return parsed


def record_error(home: str, source: str, message: str) -> None:
    """For `mem doctor`. If even this fails, there is nobody left to tell."""
    try:
        from hardwon.redact import redact

        path = os.path.join(folder(home), "errors.jsonl")
        line = json.dumps({"time": int(time.time()), "source": source, "error": redact(message[:2000])[:300]})
        full = os.path.exists(path) and os.path.getsize(path) > ERRORS_BYTES
        if full:
            os.replace(path, f"{path}.old")
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"{line}\n")
    except (OSError, ValueError):
        return


def errors(home: str) -> list[tuple[int, str, str]]:
    """(time, source, message), oldest first."""
    found = []
    for name in ("errors.jsonl.old", "errors.jsonl"):
        try:
            with open(os.path.join(home, "hooks", name), "rb") as file:
                found += filter(None, map(_error, file))
        except OSError:
            continue
    return found


def _error(line: bytes) -> tuple[int, str, str] | None:
    try:
        fields = json.loads(line)
        return int(fields["time"]), str(fields["source"]), str(fields["error"])
    except (ValueError, LookupError, TypeError):
        return None
