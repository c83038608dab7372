"""Playbooks and the answers about them. They stand apart from `catalog` because Pydantic is slow to import."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from pydantic import BaseModel

Method = Literal["exact", "cached", "semantic", "none"]
Sureness = Literal["sure", "maybe", "nothing"]
Chance = Annotated[float, Meta(ge=0, le=1)]


class PlaybookMetadata(BaseModel, frozen=True):
    """What one playbook does, and to what."""

    path: str
    service: str
    """What it acts on, such as `postgres` or `wireguard peer`."""
    action: str = "deploy"
    """Such as `deploy`, `remove` or `backup`; `run` if the playbook does not say."""
    environment: str | None = None
    description: str = ""
    tags: tuple[str, ...] = ()
    """Its Ansible tags, folders and host groups."""
    required_vars: tuple[str, ...] = ()
    """Variables that it uses and that nothing in the catalog defines."""
    aliases: tuple[str, ...] = ()
    """Other names for the service, from play and role names."""
    steps: tuple[str, ...] = ()
    """Its tasks and those of its roles, a short line each."""
    imports: tuple[str, ...] = ()
    """What it only stands on: the playbooks that it imports, and roles that many share."""
    notes: tuple[str, ...] = ()
    """What READMEs say of it and of its roles."""
    is_test: bool = False
    """It is part of the repository's own tests, and ranks below the playbook that it tries."""


class Alternative(Struct, frozen=True):
    """A playbook that was considered, and the chance that it is the right one."""

    path: str
    confidence: Chance


class MappingResult(Struct, frozen=True):
    """The playbook for an intent, or the reason why there is none."""

    method: Method
    path: str | None = None
    confidence: Chance = 0.0
    """Of `path`; without one, of the first alternative."""
    alternatives: list[Alternative] = []
    suggestion: str | None = None
    """What to do next, when `method` is `none`."""
    required_vars: list[str] = []
    """What the user must supply to run `path`."""
    verdict: Sureness = "sure"
    """It is `path`; it may be one of the `alternatives`; or nothing in the catalog does it."""

    @property
    def playbook_path(self) -> str | None:
        return self.path
