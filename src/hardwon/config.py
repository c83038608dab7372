"""`config.yaml`. Each part of hardwon declares its own section as a Struct and asks for it here."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hardwon.errors import ConfigError
from hardwon.home import write_atomically
from hardwon.text.decoding import NotText, decode

T = TypeVar("T")
Keys = Sequence[str | int]

SECTIONS = ("agents", "embedder", "exclude", "gate", "llm", "match", "server", "sources", "storage", "team")
LARGEST_FILE = 1 << 20
_PASTED_SPACE = "\N{NO-BREAK SPACE}"
"""From a web page. YAML would take it for part of a name."""


class Config:
    """The parsed file. A missing file is an empty one."""

    def __init__(self, home: Path) -> None:
        self.path = home / "config.yaml"
        self._document = _parse(self.path)
        for name in self._document:
            if name not in SECTIONS:
                raise self.error([name], f'unknown section "{name}"{did_you_mean(str(name), SECTIONS)}')

    def has(self, name: str) -> bool:
        return bool(self._at([name]))

    def raw(self, name: str) -> Any:
        """A top-level section as plain values, unchecked."""
        return _plain(self._at([name]))

    def section(self, name: str, kind: type[T]) -> T:
        """A top-level section as `kind`, which should set `forbid_unknown_fields`."""
        return self.convert([name], kind)

    def convert(self, keys: Keys, kind: type[T], *, without: Iterable[str] = ()) -> T:
        """The value under `keys` as `kind`, less the fields in `without`."""
        value = _plain(self._at(keys)) or {}
        if isinstance(value, dict):
            value = {key: item for key, item in value.items() if key not in without}
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise self._explain(keys, kind, str(error)) from None

    def error(self, keys: Keys, message: str) -> ConfigError:
        """An error that names the line of `keys`, or of the nearest thing around it."""
        line, node = 0, self._document
        for key in keys:
            try:
                line = (node.lc.key if hasattr(node, "keys") else node.lc.item)(key)[0] + 1
                node = node[key]
            except (AttributeError, LookupError, TypeError):
                break
        return ConfigError(f"{self.path} line {line}: {message}" if line else f"{self.path}: {message}")

    def edited(self, keys: Sequence[str], value: Any) -> bytes:
        """The file's content with `value` under `keys`, or without them if it is `None`. Other lines stay."""
        from hardwon.text.yaml_editing import edited

        text = edited(_read(self.path).replace(_PASTED_SPACE, " "), keys, value)
        if text is None:
            raise ConfigError(
                f"The way {self.path} is written keeps hardwon from changing {'.'.join(keys)}. Edit it by hand."
            )
        return text.replace("\n", "\r\n" if self.path.exists() and b"\r" in self.path.read_bytes() else "\n").encode()

    def set(self, keys: Sequence[str], value: Any) -> None:
        """Save `edited`. Hold the store's lock meanwhile."""
        content = self.edited(keys, value)
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.path.exists() or content != self.path.read_bytes():
            write_atomically(self.path.resolve(), content)
        self._document = _parse(self.path)

    def _at(self, keys: Keys) -> Any:
        node = self._document
        for key in keys:
            try:
                node = node[key]
            except (LookupError, TypeError):
                return None
        return node

    def _explain(self, keys: Keys, kind: type, complaint: str) -> ConfigError:
        message, _, where = complaint.partition(" - at `$")
        inner = [int(index) if index else name for name, index in re.findall(r"\.([\w-]+)|\[(\d+)\]", where)]
        place = ".".join(map(str, [*keys, *inner]))
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", message):
            known = () if inner else getattr(kind, "__struct_encode_fields__", ())
            hint = did_you_mean(unknown[1], known)
            return self.error([*keys, *inner, unknown[1]], f'unknown setting "{unknown[1]}" in {place}{hint}')
        message = message.replace("Object missing required field", "needs the setting").replace("`", '"')
        return self.error([*keys, *inner], f"{place}: {message[:1].lower()}{message[1:]}")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint to append to an error about `word`."""
    import difflib

    known = sorted(known)
    if close := difflib.get_close_matches(word, known, n=1, cutoff=0.5):
        return f' (did you mean "{close[0]}"?)'
    return f" (known: {', '.join(known)})" if 0 < len(known) <= 15 else ""


def read_secret(variable: str = "", file: str = "") -> str:
    """A credential from the environment variable or the file that the config names; empty if it names neither."""
    if file:
        try:
            return Path(os.path.expanduser(file)).read_text(encoding="utf-8-sig").strip()
        except (OSError, ValueError) as error:
            raise ConfigError(f"cannot read the credential file {file}: {type(error).__name__}") from None
    if variable and not os.environ.get(variable):
        raise ConfigError(f"the environment variable {variable} is not set, and config.yaml names it for a credential")
    return os.environ[variable].strip() if variable else ""


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > LARGEST_FILE:
        raise ConfigError(f"{path} is over 1 MB, which no configuration needs")
    try:
        return decode(content)
    except NotText as error:
        raise ConfigError(f"cannot read {path}: {error}") from None


def _parse(path: Path) -> Any:
    text = _read(path)
    if not text.strip():
        return {}
    from ruamel.yaml import YAML, YAMLError

    text = text.replace(_PASTED_SPACE, " ")
    try:
        document = YAML().load("\n".join(line.rstrip() for line in text.splitlines()) + "\n")
    except YAMLError as error:
        # The library's own message quotes the line, which may hold a credential.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "not valid YAML"
        problem = re.sub(r" with value .*", "", problem, flags=re.S)
        raise ConfigError(f"{path}{f' line {mark.line + 1}' if mark else ''}: {problem}") from None
    except (RecursionError, ValueError) as error:
        raise ConfigError(f"{path}: not valid YAML ({type(error).__name__})") from None
    if document is not None and not isinstance(document, dict):
        raise ConfigError(f"{path} line 1: expected sections such as `sources:`")
    return document or {}


def _plain(value: Any, nulls: bool = False) -> Any:
    """Without ruamel's subclasses, and without settings that were left empty. In `request`, a null says something."""
    if isinstance(value, dict):
        return {str(key): _plain(item, key == "request") for key, item in value.items() if nulls or item is not None}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return next((kind(value) for kind in (bool, int, float, str) if isinstance(value, kind)), value)
