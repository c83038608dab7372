"""Finding and glancing at the agents' files, with the standard library alone."""

import json
import os
import re


def configured(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def upwards(folder: str) -> list[str]:
    """`folder` and each folder above it."""
    folders = [os.path.abspath(folder)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def up_to_repository(folder: str) -> list[str]:
    """`folder` and those above it as far as the repository's root. Outside a repository, `folder` alone."""
    folders = upwards(folder)
    root = next((at for at, one in enumerate(folders) if os.path.exists(os.path.join(one, ".git"))), 0)
    return folders[: root + 1]


def each_of(folders: list[str], *names: str) -> list[str]:
    return [os.path.join(folder, name) for folder in folders for name in names]


def first_of(folders: list[str], *names: str) -> list[str]:
    """In each folder, the first of the names that is there."""
    found = (next(filter(os.path.isfile, each_of([folder], *names)), "") for folder in folders)
    return list(filter(None, found))


def with_imports(paths: list[str]) -> list[str]:
    """And the Markdown files that they pull in with `@path`."""
    imported = (
        os.path.join(os.path.dirname(path), os.path.expanduser(name))
        for path in paths
        for name in re.findall(r"(?<!\S)@(\S+\.md)\b", end_of(path))
    )
    return [*paths, *imported]


def general_rules(folders: list[str]) -> list[str]:
    """The files in each folder's `rules`, less those that apply to certain paths and are read only with them."""
    rules = (path for folder in each_of(folders, "rules") for path in below(folder))
    return [path for path in rules if not re.search(r"(?m)^paths:", end_of(path))]


def below(folder: str) -> list[str]:
    return (
        each_of([folder], *sorted(os.listdir(folder))) if os.access(folder, os.R_OK) and os.path.isdir(folder) else []
    )


def exists(transcript: str) -> bool:
    """Also true of a conversation inside a database, whose path lies below that file's."""
    database = os.path.dirname(transcript)
    return os.path.exists(transcript) or (database.endswith(".db") and os.path.isfile(database))


def begins_with(path: str, pattern: str) -> bool:
    """Whether a JSON file begins so, in any of JSON's encodings."""
    if not (path.endswith(".json") and os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        head = file.read(2048)
    return bool(re.match(pattern, head.decode(json.detect_encoding(head), "replace")))


def loaded(path: str, *keys: str) -> object:
    """A value deep in a JSON file, or None."""
    try:
        with open(path, "rb") as file:
            value = json.load(file)
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value


def end_of(path: str, size: int = 200_000) -> str:
    """The last bytes of a file, such as one in which an agent saved long output. Nothing if it is gone."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - size, 0))
        return file.read(size).decode(errors="replace")
