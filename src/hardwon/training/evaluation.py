"""Gates side by side on held-out labels, and the rule by which a new one replaces the current one."""

import time
from collections.abc import Sequence
from math import comb
from pathlib import Path

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.gate.configured import default_gate, gate_weights
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.llm import LlmGate, Undecided, gate_name
from hardwon.gate.llm.estimate import estimate
from hardwon.gate.llm.events import Usage
from hardwon.gate.llm.usage import llm_settings, metered, required_llm
from hardwon.gate.llm.withheld import refuse_if_withheld
from hardwon.gate.protocol import Gate
from hardwon.gate.standing import queries_of
from hardwon.store.store import Store
from hardwon.training.calibration import Selection, trusted_split
from hardwon.training.labelled import Labelled

DEFAULT, LLM = "default", "llm:"
WELL_FORMED = 0.95
CHANCE = 0.05


class Measured(Struct):
    gate: str
    accepted: int = 0
    update_rate: float = 0.0
    facts_kept: int = 0
    """Chunks with evidence in which the gate quoted some of it."""
    chatter_kept: int = 0
    undecided: int = 0
    usage: Usage | None = None
    seconds: float = 0.0
    wins: bool = False
    verdict: str = "current"


class Comparison(Struct, frozen=True):
    chunks: int
    facts: int
    gates: list[Measured]
    """The current one first."""


def compare(store: Store, challengers: Sequence[str], selection: Selection) -> Comparison:
    """A gate is `default` (the shipped weights), `llm:MODEL`, or a file of weights."""
    held = trusted_split(store, selection).test
    if not held:
        raise HardwonError("No labelled transcript is held out. Label more, or name a project with --hold-out.")
    llm = llm_settings(store)
    names = list(dict.fromkeys([gate_name(llm) if llm.gate else gate_weights(store) or DEFAULT, *challengers]))
    for name in names:  # A slip in the last name should not cost a whole run.
        required_llm(store, name.removeprefix(LLM)) if name.startswith(LLM) else _extractive(name)
    (current, right), *others = (_measure(store, name, held) for name in names)
    for measured, also_right in others:
        measured.wins, measured.verdict = _judge(measured, current, len(also_right - right), len(right - also_right))
    return Comparison(len(held), sum(bool(each.marks) for each in held), [current, *(other for other, _ in others)])


def adopt(store: Store, comparison: Comparison) -> str | None:
    """Write the best winner into the config, and return its name."""
    winners = [measured for measured in comparison.gates if measured.wins]
    if not winners:
        return None
    name = max(winners, key=lambda measured: measured.facts_kept - measured.chatter_kept).gate
    if name.startswith(LLM):
        model = required_llm(store, name.removeprefix(LLM)).model
        changes = {"llm": {"model": model, "gate": True} if model else {"gate": True}}
    else:
        changes = {"gate": {"weights": "" if name == DEFAULT else str(Path(name).resolve())}}
        changes |= {"llm": {"gate": False}} if llm_settings(store).gate else {}
    with store.locked():
        for section, settings in changes.items():
            for setting, value in settings.items():
                store.config.set([section, setting], value)
    return name


def _extractive(name: str) -> Gate:
    if name != DEFAULT and not Path(name).is_file():
        raise HardwonError(f'"{name}" is no gate. Give "{DEFAULT}", "{LLM}MODEL" or a file from `mem train gate`.')
    return ExtractiveGate(None if name == DEFAULT else Path(name))


def _measure(store: Store, name: str, held: Sequence[Labelled]) -> tuple[Measured, set[str]]:
    if not name.startswith(LLM):
        return _run(store, Measured(name), [_extractive(name)], held)
    llm = required_llm(store, name.removeprefix(LLM))
    for project in {each.project for each in held}:
        refuse_if_withheld(store, project)
    with metered(store, llm) as meter:
        work = [([each.chunk], queries_of(store, each.project)) for each in held]
        store.reporter.warn(estimate(work, llm, meter.budget))
        prefilter = [default_gate(gate_weights(store))] if llm.prefilter else []
        return _run(store, Measured(name, usage=meter.loop.usage), [*prefilter, LlmGate(meter.loop)], held)


def _run(
    store: Store, measured: Measured, gates: Sequence[Gate], held: Sequence[Labelled]
) -> tuple[Measured, set[str]]:
    """Also returns the chunks that it got right. Each gate sees only what the one before it accepted."""
    queries = {project: queries_of(store, project) for project in {each.project for each in held}}
    right, started = set(), time.perf_counter()
    with store.reporter.task(measured.gate, len(held)) as advance:
        for each in held:
            advance(1)
            quotes = ()
            try:
                for gate in gates:
                    if not (quotes := gate.decide(each.chunk, queries[each.project], {}).quotes):
                        break
            except Undecided:
                measured.undecided += 1
                continue
            kept = any(quote.start < mark.end and mark.start < quote.end for quote in quotes for mark in each.marks)
            measured.accepted += bool(quotes)
            measured.facts_kept += kept
            measured.chatter_kept += bool(quotes) and not each.marks
            if kept or not (quotes or each.marks):
                right.add(each.chunk.id)
    measured.seconds = round(time.perf_counter() - started, 2)
    measured.update_rate = round(measured.accepted / len(held), 4)
    return measured, right


def _judge(measured: Measured, current: Measured, better: int, worse: int) -> tuple[bool, str]:
    """`better` and `worse` count the chunks that only one of the two got right."""
    usage, balance = measured.usage, f"better on {better} chunks and worse on {worse}"
    if usage and usage.malformed > (1 - WELL_FORMED) * usage.calls:
        return False, f"loses: under {WELL_FORMED:.0%} of its turns are well formed"
    if measured.facts_kept < current.facts_kept:
        return False, f"loses: it keeps fewer facts ({balance})"
    # A one-sided sign test: how often would a gate that is no better do at least this well?
    if sum(comb(better + worse, wins) for wins in range(better, better + worse + 1)) / 2 ** (better + worse) > CHANCE:
        return False, f"no clear win: {balance}"
    return True, f"wins: {balance}"
