"""The `exclude` section of the config."""

import os
from fnmatch import fnmatch

from msgspec import Struct

from hardwon.places import is_within, spelling
from hardwon.store.projects import base_name


class Exclusions(Struct, frozen=True, forbid_unknown_fields=True):
    projects: tuple[str, ...] | str = ()
    """Names or remotes, with `*` and `?`."""
    paths: tuple[str, ...] | str = ()
    """Working folders or transcript files, and all below them, with `*` and `?`."""

    def covers(self, folder: str, root: str, remote: str) -> bool:
        """By a working folder, and what `locate` says of it."""
        return self.covers_path(folder, root) or self.covers_project(remote, base_name(remote), base_name(root))

    def covers_project(self, *names: str) -> bool:
        return any(
            fnmatch(name.casefold(), rule.casefold()) for rule in _rules(self.projects) for name in names if name
        )

    def covers_path(self, *paths: str) -> bool:
        rules = [os.path.expanduser(rule).rstrip("/\\") for rule in _rules(self.paths)]
        return any(
            is_within(spelling(path), spelling(rule)) or fnmatch(path, rule) or fnmatch(path, os.path.join(rule, "*"))
            for rule in rules
            for path in paths
            if path
        )


def _rules(rules: tuple[str, ...] | str) -> tuple[str, ...]:
    return (rules,) if isinstance(rules, str) else rules
