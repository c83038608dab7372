"""The `exclude` section of the config."""

import os
from fnmatch import fnmatch

from msgspec import Struct

from hardwon.places import is_within


class Exclusions(Struct, frozen=True, forbid_unknown_fields=True):
    projects: tuple[str, ...] | str = ()
    """Names or remotes, with `*` and `?`."""
    paths: tuple[str, ...] | str = ()
    """Working folders or transcript files, and all below them, with `*` and `?`."""

    def covers_project(self, *names: str) -> bool:
        return any(
            fnmatch(name.casefold(), rule.casefold()) for rule in _rules(self.projects) for name in names if name
        )

    def covers_path(self, *paths: str) -> bool:
        rules = [os.path.expanduser(rule).rstrip("/\\") for rule in _rules(self.paths)]
        return any(
            is_within(path, rule) or fnmatch(path, rule) or fnmatch(path, os.path.join(rule, "*"))
            for rule in rules
            for path in paths
            if path
        )


def _rules(rules: tuple[str, ...] | str) -> tuple[str, ...]:
    return (rules,) if isinstance(rules, str) else rules
