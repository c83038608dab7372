"""The gate that config.yaml chooses."""

import os
from functools import cache
from pathlib import Path

from msgspec import Struct

from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.protocol import Gate
from hardwon.store.store import Store


@cache
def default_gate(weights: str) -> Gate:
    return ExtractiveGate(Path(weights) if weights else None)


class GateSettings(Struct, frozen=True, forbid_unknown_fields=True):
    weights: str = ""
    """A file that `mem train gate` wrote, in place of the shipped weights."""


def gate_weights(store: Store) -> str:
    weights = store.config.section("gate", GateSettings).weights
    path = store.home / os.path.expanduser(weights)
    if weights and not path.is_file():
        raise store.config.error(["gate", "weights"], f"{path} does not exist")
    return str(path) if weights else ""
