"""How far two sets of yes-or-no labels agree, with 95% intervals."""

from collections import Counter
from collections.abc import Iterable
from math import sqrt

from msgspec import Struct

Z = 1.96


class Estimate(Struct, frozen=True):
    value: float
    low: float
    high: float


class Agreement(Struct, frozen=True):
    """A figure is None where the labels cannot give it, such as the precision of a labeller who never said yes."""

    chunks: int
    kappa: Estimate | None
    precision: Estimate | None
    recall: Estimate | None


def agreement(pairs: Iterable[tuple[bool, bool]]) -> Agreement:
    """Each pair holds a labeller's verdict on a chunk and the reference's."""
    cells = Counter(pairs)
    both, extra, missed = cells[True, True], cells[True, False], cells[False, True]
    return Agreement(cells.total(), _kappa(cells), proportion(both, both + extra), proportion(both, both + missed))


def proportion(hits: int, total: int) -> Estimate | None:
    """With Wilson's interval, which stays honest for small counts and at 0 or 1."""
    if not total:
        return None
    share, widening = hits / total, Z * Z / total
    centre = (share + widening / 2) / (1 + widening)
    margin = Z * sqrt(share * (1 - share) / total + widening / (4 * total)) / (1 + widening)
    return Estimate(share, max(centre - margin, 0.0), min(centre + margin, 1.0))


def _kappa(cells: Counter[tuple[bool, bool]]) -> Estimate | None:
    """Cohen's kappa. Its interval is that of the observed agreement, on kappa's scale."""
    total = cells.total()
    observed = proportion(cells[True, True] + cells[False, False], total)
    if observed is None:
        return None
    first, second = (sum(count for pair, count in cells.items() if pair[side]) / total for side in (0, 1))
    chance = first * second + (1 - first) * (1 - second)
    if chance == 1:
        return None
    shares = (observed.value, observed.low, observed.high)
    return Estimate(*(max((share - chance) / (1 - chance), -1.0) for share in shares))
