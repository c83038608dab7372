"""What the agents' `files` modules share."""

import os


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
