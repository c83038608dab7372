import pytest
from support.corpus import FACT, SMALL, labelled
from support.model_server import NO, part

from hardwon.errors import HardwonError
from hardwon.gate.llm.replies import parse_reply
from hardwon.training.corpus import balanced, rows_of
from hardwon.training.labelled import split
from hardwon.training.rewards import turn_score
from hardwon.types.gating import BUILT_IN

PAD = " Let me look at the next file in the list, and then at the one after it." * 2
OTHER = "The proxy drops idle sockets."
CAUSES = [query for query in BUILT_IN if query.id == "root-causes"]


def history(question=""):
    return [
        labelled(FACT + PAD, FACT, question=question),
        labelled(f"Hello.{PAD}"),
        labelled(OTHER + PAD, OTHER, question=question),
        labelled(f"Bye.{PAD}"),
    ]


def test_each_prompt_holds_the_memory_before_its_step():
    rows = rows_of(history(), CAUSES, SMALL)
    memories = [part(row.prompt[-1]["content"], "memory") for row in rows]
    assert memories == ["(empty)", f"- {FACT}", f"- {FACT}", f"- {FACT}\n- {OTHER}"]
    assert [row.completion[0]["content"] == NO for row in rows] == [False, True, False, True]


def test_only_a_particular_question_ends_and_it_ends_at_its_last_evidence():
    rows = rows_of(history("Why did the deploy fail?"), CAUSES, SMALL)
    assert [parse_reply(row.completion[0]["content"]).end for row in rows] == [False] * 6 + [True]


def test_every_target_earns_the_full_reward():
    long = "The linker " + "really " * 60 + "fails."
    rows = rows_of([*history("Why?"), labelled(long, long)], BUILT_IN, SMALL)
    assert [turn_score(row.completion[0]["content"], row.truth) for row in rows] == pytest.approx([1.9] * len(rows))


def test_balancing_keeps_all_evidence_and_does_not_depend_on_order():
    rows = rows_of(history(), BUILT_IN, SMALL)
    assert sorted(row.evidence for row in balanced(rows)) == [False] * 3 + [True] * 2
    assert balanced(rows[::-1]) == balanced(rows)


def test_a_transcript_stays_on_one_side_however_many_labels_come():
    chunks = [labelled(f"Message {n} of {t}.", transcript=f"t{t}") for t in range(50) for n in range(3)]
    parts = split(chunks)
    held = {each.transcript for each in parts.test}
    assert 4 <= len(held) <= 18 and not held & {each.transcript for each in parts.train}
    assert split(chunks[:60]).test == [each for each in chunks[:60] if each.transcript in held]


def test_held_out_words_are_dropped_from_training_wherever_they_were_pasted():
    held = [labelled(f"So: {FACT}", FACT, project="blog"), labelled("Run it.", project="blog")]
    rest = [labelled(f"The plan. {FACT.upper()}", transcript="u"), labelled("run  it.", transcript="u")]
    parts = split([*held, *rest, clean := labelled(OTHER, OTHER, transcript="u")], "blog")
    assert (parts.train, parts.test, parts.leaks) == ([clean], held, 2)


def test_a_project_without_labels_cannot_be_held_out():
    with pytest.raises(HardwonError, match="has no labels"):
        split(history(), "blog")
