"""The rewards of GRU-Mem and the mix of its two advantages, as pure functions."""

import re
from collections.abc import Sequence
from statistics import fmean

import msgspec
from msgspec import Struct

from hardwon.gate.llm.replies import Reply, parse_reply
from hardwon.gate.llm.windows import Piece, Span, locate
from hardwon.text.plain import count_tokens

ALPHA = 0.9
"""The trajectory's share of an advantage. The rest is the turn's."""
EARLY_EXIT, LATE_EXIT = -0.75, -0.5


class Rollout(Struct, frozen=True):
    """One pass over a question's windows: outcome + exit + format, and the update reward of each step it took."""

    trajectory: float
    updates: tuple[float, ...]


class Truth(Struct, frozen=True):
    """What the labels say of one step. It travels with a corpus row as JSON."""

    window: tuple[Piece, ...]
    evidence: tuple[Span, ...]
    memory: tuple[str, ...]
    """What the memory must hold after the step."""
    last: bool
    """Whether the question is answered with this step. Never so for a standing query."""
    memory_tokens: int


def outcome_reward(answer: str, expected: Sequence[str]) -> float:
    """1 if the answer holds all that is expected, whatever the case and punctuation."""
    return float(all(f" {_words(each)} " in f" {_words(answer)} " for each in expected))


def update_reward(opened: bool | None, evidence: bool) -> float:
    """+1 if the update gate was right. A reply that does not parse (None) is wrong."""
    return 1.0 if opened is evidence else -1.0


def exit_reward(exit_step: int, last_evidence: int) -> float:
    """Stopping early loses evidence, so it costs more than reading on."""
    if exit_step == last_evidence:
        return 0.0
    return EARLY_EXIT if exit_step < last_evidence else LATE_EXIT


def format_reward(replies: Sequence[str], memory_tokens: int) -> float:
    """1 only if every turn is well formed and keeps to the memory's size."""
    parsed = map(parse_reply, replies)
    return float(all(reply is not None and count_tokens(reply.memory) <= memory_tokens for reply in parsed))


def advantages(group: Sequence[Rollout], alpha: float = ALPHA) -> list[list[float]]:
    """The advantage of each step of each rollout of one question. Neither part is divided by a deviation."""
    mean = fmean(rollout.trajectory for rollout in group)
    steps = range(max(len(rollout.updates) for rollout in group))
    step_means = [fmean(each.updates[step] for each in group if step < len(each.updates)) for step in steps]
    return [
        [
            _mix(rollout.trajectory - mean, update - step_means[step], alpha)
            for step, update in enumerate(rollout.updates)
        ]
        for rollout in group
    ]


def turn_rollout(text: str, truth: Truth) -> Rollout:
    """One turn, whose previous memory is frozen in its prompt, as a trajectory of its own."""
    reply = parse_reply(text)
    stopped = reply is not None and reply.end
    # Step 0 is this one, and 1 stands for any later one.
    exit_ = exit_reward(0 if stopped else 1, 0 if truth.last else 1)
    trajectory = _turn_outcome(reply, truth) + exit_ + format_reward([text], truth.memory_tokens)
    return Rollout(trajectory, (update_reward(reply.update if reply else None, bool(truth.evidence)),))


def turn_score(text: str, truth: str) -> float:
    """One number for a trainer. Less its group's mean, it equals the turn's entry in `advantages`."""
    rollout = turn_rollout(text, msgspec.json.decode(truth, type=Truth))
    return _mix(rollout.trajectory, rollout.updates[0], ALPHA)


def _turn_outcome(reply: Reply | None, truth: Truth) -> float:
    """A turn has no final answer, so it is right if it quotes the evidence and its memory loses nothing."""
    if reply is None or reply.update is not bool(truth.evidence):
        return 0.0
    if not reply.update:
        return 1.0
    spans = [span for quote in reply.quotes if (span := locate(quote, truth.window))]
    on_target = any(span.overlaps(evidence) for span in spans for evidence in truth.evidence)
    return outcome_reward(reply.memory, truth.memory) if on_target and len(spans) == len(reply.quotes) else 0.0


def _mix(trajectory: float, turn: float, alpha: float) -> float:
    return alpha * trajectory + (1 - alpha) * turn


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
