"""Rights are granted by project name, and enforced by project key."""

from collections.abc import Iterable

from msgspec import Struct

from hardwon.store.projects import Projects
from hardwon.store.store import Access, Store, healing
from hardwon.types.events import SHARED

EVERY = "*"


class Rights(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Projects by name or key, or `*`. Each right includes those before it."""

    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    admin: tuple[str, ...] = ()


class Caller(Struct, frozen=True):
    name: str
    """Empty on a server without sign-in."""
    read: frozenset[str]
    write: frozenset[str]
    admin: frozenset[str]

    @classmethod
    def granted(cls, name: str, grants: Iterable[Rights]) -> "Caller":
        grants = list(grants)
        admin = frozenset(project.casefold() for grant in grants for project in grant.admin)
        write = admin | {project.casefold() for grant in grants for project in grant.write}
        return cls(name, write | {project.casefold() for grant in grants for project in grant.read}, write, admin)

    def access(self, projects: Projects) -> Access:
        """Only a project's present name counts: anyone who may write to it can add to its former names."""

        def keys(names: frozenset[str]) -> frozenset[str] | None:
            if EVERY in names:
                return None
            return frozenset(p.key for p in projects if p.key in names or p.name.casefold() in names)

        read = keys(self.read)
        if read is not None and self.read:
            read |= {SHARED}
        return Access(read, keys(self.write), keys(self.admin), self.name)

    def view(self, store: Store) -> Store:
        """The store in which only this caller's projects exist."""
        return store.restricted(self.access(_all_projects(store)))


@healing
def _all_projects(store: Store) -> Projects:
    return store.indexes.records.projects()


OWNER = Caller.granted("", [Rights(admin=(EVERY,))])
"""Whoever reaches a server that has no sign-in, which listens on loopback only."""
