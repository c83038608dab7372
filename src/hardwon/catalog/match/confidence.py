"""From signals to the chance that each candidate is the playbook that was asked for."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from hardwon.catalog.match.signals import Candidate

Weights = Mapping[str, float]
HOPELESS, UNSURE = 0.005, 0.5
TEST_HANDICAP = 5.0
"""A test reads just like the playbook that it wraps, so no signal can tell them apart."""
NO_PLAYBOOK = "no_playbook"
"""The score that a candidate has to beat: that of the catalog holding nothing for this intent."""


@cache
def fitted_weights(matcher: Literal["playbooks", "skills"]) -> Weights:
    """As `benchmarks/matching.py --write` left them."""
    return json.loads(files("hardwon.catalog.match").joinpath("weights.json").read_text(encoding="utf-8"))[matcher]


def chances(candidates: Sequence[Candidate], weights: Weights, twins: Sequence[set[int]]) -> list[tuple[int, float]]:
    """Each candidate's place in the catalog and its chance, the best first.

    The candidates and "none of them" share one whole, so two equally good playbooks get at most a half each. `twins`
    are sets that the intent gives no way to tell apart: they share evenly, whichever of them reads more like it.
    """
    scores = {c.place: sum(weights[name] * value for name, value in c.signals.items()) for c in candidates}
    scores |= {c.place: scores[c.place] - TEST_HANDICAP for c in candidates if c.is_unwanted_test}
    whole = sum(map(math.exp, [*scores.values(), weights[NO_PLAYBOOK]]))
    shares = {c.place: 0.0 if c.is_ruled_out else math.exp(scores[c.place]) / whole for c in candidates}
    shares |= {c.place: min(shares[c.place], UNSURE) for c in candidates if c.is_unsure}
    for places in twins:
        present = sorted(places & shares.keys())
        shares |= dict.fromkeys(present, sum(shares[place] for place in present) / len(places))
    # Among the hopeless, a playbook for the right service helps more than one with the right verb.
    likeness = {c.place: c.likeness - c.is_unwanted_test for c in candidates}
    ranked = sorted(shares, key=lambda place: (-max(shares[place], HOPELESS), -likeness[place]))
    return [(place, round(shares[place], 3)) for place in ranked]
