"""What hints were worth, and which failures keep costing time."""

from msgspec import Struct

from hardwon.failures.context import recurring
from hardwon.failures.fold import failures
from hardwon.failures.types import KnownFailure
from hardwon.store.store import Store

MOST_COSTLY = 3


class Payoff(Struct, frozen=True):
    hints: int
    """Fixes that an agent was told while it had that very failure, as later transcripts show."""
    taken: int
    helped: int
    """Those taken after which the check passed."""
    costly: list[KnownFailure]
    """Of the failures met in several conversations, those that took the longest in all."""


def payoff(store: Store, project: str | None) -> Payoff:
    known = failures(store.records, project=store.records.projects().find(project) if project else None)
    returning = [one for one in recurring(store, project=project, k=len(known)) if one.conversations > 1]
    costly = sorted(returning, key=lambda one: (one.seconds, one.seen), reverse=True)[:MOST_COSTLY]
    hints, taken, helped = (sum(getattr(one, name) for one in known) for name in ("hints", "taken", "helped"))
    return Payoff(hints, taken, helped, costly)
