"""Putting two engines' scores on one scale."""

import math

from hardwon.store.protocols import Scored

RRF_K = 60


def standardised(scored: Scored, depth: int) -> dict[str, float]:
    """Standard deviations above the score at `depth`, so that an entry which an engine did not find counts 0."""
    scores = [max(score, 0.0) for _, score in scored[:depth]]
    scores += [0.0] * (depth - len(scores))
    mean = math.fsum(scores) / depth
    spread = math.sqrt(math.fsum((score - mean) ** 2 for score in scores) / depth)
    if spread < 1e-6:  # all alike, as in a folder of copies
        return {id_: 1.0 for id_, _ in scored}
    return {id_: max(score - scores[-1], 0.0) / spread for id_, score in scored}


def reciprocal_ranks(scored: Scored, depth: int) -> dict[str, float]:
    return {id_: 1 / (RRF_K + rank) for rank, (id_, _) in enumerate(scored, 1)}


FUSIONS = {"scores": standardised, "rrf": reciprocal_ranks}
