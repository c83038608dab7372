"""Telling a folder's playbooks from its roles, variables, inventories and compose files."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from hardwon.catalog.read import plain_yaml
from hardwon.catalog.read.describe import describe, is_entry
from hardwon.catalog.read.notes import Notes
from hardwon.catalog.read.plays import is_playbook, read_contents, role_folders, without_shared
from hardwon.catalog.read.variables import inventory_variables, required_variables
from hardwon.errors import HardwonError
from hardwon.sources.documents.files import File
from hardwon.text.decoding import decode
from hardwon.types.documents import Entry, Skipped

MOST_FOR_ONE_SERVICE = 12
_VARIABLES = re.compile(r"(^|/)(defaults|vars|group_vars|host_vars)/")
_LOOKS_LIKE_PLAYS = re.compile(r"^\s{0,2}(-\s+|\s{1,2}|\t)(hosts|[\w.]*import_playbook)\s*:", re.M)
_INI_INVENTORY = re.compile(r"(^|/)(hosts|inventory|inventor(y|ies)/([^.]+)|[^/]+\.ini)$")
_NEVER_PLAYS = re.compile(r"(^|/)(roles/[^/]+/(tests?|files)|templates|(group|host)_vars)/")


def read_playbooks(files: Sequence[File]) -> Iterator[Entry | Skipped]:
    """A file that does not parse is named only if it looks like a playbook: a Helm template is no mistake."""
    chosen = {file.key: file for file in files if re.search(r"\.ya?ml$|_vars/[^/.]+$", file.key, re.I)}
    documents: dict[str, Any] = {}
    texts: dict[str, str] = {}
    for key, file in chosen.items():
        try:
            texts[key] = decode(file.read())
            documents[key] = _parsed(key, texts[key])
        except HardwonError as error:
            if not _NEVER_PLAYS.search(key) and (key not in texts or _LOOKS_LIKE_PLAYS.search(texts[key])):
                yield Skipped(str(file.path), str(error), failed=True, key=key)
    keys = [key for key, document in documents.items() if is_playbook(document) and not _NEVER_PLAYS.search(key)]
    roles, inventory = role_folders(documents), inventory_variables(documents)
    for text in _texts(files, _INI_INVENTORY).values():
        inventory.update(re.findall(r"(?<!\S)(\w+)\s*=", re.sub(r"[#;].*", "", text)))
    notes = Notes(_texts(files, re.compile(r"(?i)(^|/)readme[^/]*$|(^|/)docs?/.*\.(md|rst)$")), keys)
    sizes = Counter(map(posixpath.dirname, keys))
    with_entry = {posixpath.dirname(key) for key in keys if is_entry(key)}
    service_folders = {folder for folder in with_entry if sizes[folder] <= MOST_FOR_ONE_SERVICE}
    for key, contents in without_shared({key: read_contents(key, documents, roles) for key in keys}).items():
        path = str(chosen[key].path)
        described = describe(key, path, texts[key], contents, service_folders, notes.title)
        data = described.model_dump(mode="json", exclude={"path"})
        data["notes"] = notes.about(key, contents)
        data["required_vars"] = required_variables(contents, inventory)
        yield Entry(key=key, path=path, kind="playbook", data=data)


def _texts(files: Sequence[File], wanted: re.Pattern[str]) -> dict[str, str]:
    """They only add to what is known of a playbook, so one that cannot be read is no failure."""
    texts = {}
    for file in files:
        with suppress(HardwonError):
            texts |= {file.key: decode(file.read())} if wanted.search(file.key) else {}
    return texts


def _parsed(key: str, text: str) -> Any:
    """Of variable files, which are most of a repository's YAML, only the names are needed."""
    names = re.findall(r"(?m)^(\w+)[ \t]*:", text) if _VARIABLES.search(key) else []
    return dict.fromkeys(names, "") or plain_yaml.load(text)
