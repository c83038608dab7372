from hypothesis import given
from hypothesis import strategies as st

from hardwon.archive.events import TurnData
from hardwon.archive.passages import PASSAGE, build, passages_near
from hardwon.types.events import Event
from hardwon.types.indexed import Indexed

LONG_TEXTS = st.lists(st.tuples(st.sampled_from(["word ", "x", "移", ". ", "\n\n", " "]), st.integers(1, 500))).map(
    lambda runs: "".join(piece * count for piece, count in runs[:8])
)


def passages(*texts):
    said = [TurnData("user", text, "pi", line) for line, text in enumerate(texts)]
    turns = [Event("turn", f"{turn.line:024x}", turn, "talk", (), "", 0, "shop", "") for turn in said]
    return [each for each in build("shop", turns) if isinstance(each, Indexed)]


@given(LONG_TEXTS)
def test_passages_hold_all_of_a_turn_and_each_can_be_found_from_any_place_in_it(text):
    nodes = [entry.node for entry in passages(text)]
    assert "".join("".join(node.text for node in nodes).split()) == "".join(text.split())
    assert len({node.id for node in nodes}) == len(nodes)
    for node in nodes:
        start, end = node.details["start"], node.details["end"]
        assert len(node.text) <= PASSAGE
        assert all(node.id in passages_near(node.details["turn"], at) for at in (start, (start + end) // 2, end - 1))


def test_later_turns_change_nothing_that_is_indexed():
    def indexed(entries):
        return [(entry.node.id, entry.words, entry.context, entry.meaning) for entry in entries]

    short, grown = passages("Which port?", "9464."), passages("Which port?", "9464.", "Thanks.")
    assert indexed(short) == indexed(grown)[:2]
    assert "Which port?" in short[1].context
    assert grown[1].node.details["next"] == grown[2].node.id
