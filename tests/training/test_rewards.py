import msgspec
import pytest
from support.model_server import NO, yes

from hardwon.gate.llm.windows import Piece, Span
from hardwon.training.rewards import (
    Rollout,
    Truth,
    advantages,
    exit_reward,
    format_reward,
    outcome_reward,
    turn_rollout,
    turn_score,
    update_reward,
)

FACT, CHATTER = "Port 80 needs root.", "Let me run the tests again."
WINDOW = (Piece("c", "agent", f"{FACT} {CHATTER}"),)
EVIDENCE = Truth(WINDOW, (Span("c", 0, len(FACT)),), ("- Use uv.", f"- {FACT}"), False, 32)
LAST = msgspec.structs.replace(EVIDENCE, last=True)
EMPTY = Truth(WINDOW, (), (), False, 32)
MEMORY = f"Use uv. {FACT}"


def test_the_outcome_ignores_case_and_punctuation_but_not_words():
    assert outcome_reward("It is: PORT 80!", ["port 80"]) == 1
    assert outcome_reward("It is port 8080", ["port 80"]) == 0


def test_the_update_reward_is_for_a_right_gate():
    assert [update_reward(*pair) for pair in [(True, True), (False, False)]] == [1, 1]
    assert [update_reward(*pair) for pair in [(True, False), (False, True), (None, False)]] == [-1, -1, -1]


def test_an_early_exit_costs_more_than_a_late_one():
    assert [exit_reward(step, last_evidence=2) for step in range(5)] == [-0.75, -0.75, 0, -0.5, -0.5]


def test_one_bad_turn_spoils_the_format_reward():
    assert format_reward([NO, yes(FACT)], 32) == 1
    assert format_reward([NO, "no"], 32) == 0
    assert format_reward([yes(FACT, "word " * 40)], 32) == 0


def test_a_turn_is_compared_only_with_rollouts_that_reached_its_step():
    # Trajectories 2, 0.25 and 1.5 have the mean 1.25. The steps' means are 1/3, 0 and -1.
    group = [Rollout(2.0, (1, 1)), Rollout(0.25, (-1,)), Rollout(1.5, (1, -1, -1))]
    first, second, third = advantages(group)
    assert first == pytest.approx([0.9 * 0.75 + 0.1 * 2 / 3, 0.9 * 0.75 + 0.1])
    assert second == pytest.approx([-0.9 - 0.1 * 4 / 3])
    assert third == pytest.approx([0.9 * 0.25 + 0.1 * 2 / 3, 0.9 * 0.25 - 0.1, 0.9 * 0.25])
    assert advantages(group, alpha=1.0)[2] == [0.25] * 3


@pytest.mark.parametrize(
    ("text", "truth", "trajectory", "update"),
    [
        (yes(FACT, MEMORY), EVIDENCE, 2, 1),
        (yes(FACT, FACT), EVIDENCE, 1, 1),  # forgot what it knew
        (yes(CHATTER, MEMORY), EVIDENCE, 1, 1),  # quoted the wrong words
        (yes("Port 80 is made up.", MEMORY), EVIDENCE, 1, 1),
        (yes(FACT, MEMORY, "end"), EVIDENCE, 1.25, 1),
        (yes(FACT, MEMORY, "end"), LAST, 2, 1),
        (yes(FACT, MEMORY), LAST, 1.5, 1),
        (NO, EVIDENCE, 1, -1),
        (NO, EMPTY, 2, 1),
        (yes(CHATTER), EMPTY, 1, -1),
        ("no", EMPTY, 0, -1),
    ],
)
def test_worked_turns(text, truth, trajectory, update):
    assert turn_rollout(text, truth) == Rollout(trajectory, (update,))
    assert turn_score(text, msgspec.json.encode(truth).decode()) == pytest.approx(0.9 * trajectory + 0.1 * update)
