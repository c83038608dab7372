"""Errors that a user can act on. Each message names the thing, the cause and the next step."""


class HardwonError(Exception):
    """The base of every error that hardwon raises on purpose."""


class NotFound(HardwonError):
    """No node, project or source has that name."""


class Conflict(HardwonError):
    """Someone else has changed it meanwhile."""


class ConfigError(HardwonError):
    """`config.yaml` holds a mistake."""


class LogError(HardwonError):
    """The log is damaged, or was written by a newer release."""


class IndexDamaged(HardwonError):
    """An index cannot be read. The log is unharmed, so a rebuild cures it."""


class Unavailable(HardwonError):
    """A model or a server cannot be reached now, and may be later."""


class MissingExtra(HardwonError):
    """An optional part is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the "{extra}" extra. In a clone of hardwon, run '
            f'`uv sync --extra {extra}` or `uv tool install --force ".[{extra}]"`.'
        )


class Forbidden(HardwonError):
    """The caller may see this project, but not do that to it."""
