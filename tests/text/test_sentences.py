import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.gate.cues import CUES, find_cues
from hardwon.text.sentences import split_sentences
from hardwon.text.words import terms


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("It works. Ship it!", ["It works.", "Ship it!"]),
        ("Call `a. b` first, e.g. from main.py in v1.2.", ["Call `a. b` first, e.g. from main.py in v1.2."]),
        ("## Plan\n1. Build.\n- [x] Test it", ["Plan", "Build.", "Test it"]),
        ("Run:\n```sh\nmake. all\n\nmake test\n```\nDone.", ["Run:", "```sh\nmake. all\n\nmake test\n```", "Done."]),
        ("移行は夜間です。昼はだめ。", ["移行は夜間です。", "昼はだめ。"]),
        ("one line\\\nanother\r\n", ["one line", "another"]),
        ("word " * 14 + "wrapped\nby an editor.", ["word " * 14 + "wrapped\nby an editor."]),
    ],
)
def test_sentences_follow_the_layout(message, expected):
    assert [sentence.text for sentence in split_sentences(message)] == expected


def test_a_part_that_starts_inside_a_fence_is_code():
    message = "```\nfirst\nAlways do this.\n```\nAfter."
    assert [s.form for s in split_sentences(message, message.index("Always"))] == ["code", "prose"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["a", "B", ". ", "\n", " ", "```", "`", "- ", "# ", "|", "1.", "**", "。", "\\", ">"])))
def test_spans_are_verbatim_ordered_and_never_empty(pieces):
    message, reached = "".join(pieces), 0
    for sentence in split_sentences(message):
        assert reached <= sentence.start < sentence.end
        assert sentence.text == message[sentence.start : sentence.end]
        reached = sentence.end


@pytest.mark.parametrize("name", CUES)
def test_each_cue_is_found_in_its_example(name):
    assert name in find_cues(CUES[name].example)


def test_cues_inside_code_do_not_count():
    assert "because" not in find_cues("Set `because always` here.")


def test_forms_of_a_word_meet():
    assert terms("the migrations were running") == terms("migrate and run")
    assert terms("移行") < terms("本番の移行は夜間")
