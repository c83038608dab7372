import pytest
from support.gate import chunks_of, kept

from hardwon.errors import HardwonError
from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.weights import load_weights
from hardwon.training.fit import Example, fit_weights, with_update_rate

STATUS = "All {} tests pass on the nightly build."
CAUSE = "The {} job fails because `cron` doesn't load the login profile."
NAMES = ["auth", "mail", "shop", "cart", "blog", "wiki", "feed", "chat"]


def labelled(template, verdict=""):
    chunks = [chunks_of(template.format(name), "agent")[0] for name in NAMES]
    return [Example(chunk, **({verdict: ((chunk.start, chunk.end),)} if verdict else {})) for chunk in chunks]


def keeps(weights, text):
    return bool(kept(text, "agent", gate=ExtractiveGate(weights)))


def test_a_few_labels_teach_the_gate_about_sentences_it_has_not_seen():
    shipped = load_weights()
    assert not keeps(shipped, STATUS.format("search"))
    assert keeps(shipped, CAUSE.format("search"))
    refitted = fit_weights(labelled(STATUS, "keep") + labelled(CAUSE, "drop"), shipped)
    assert keeps(refitted, STATUS.format("search"))
    assert not keeps(refitted, CAUSE.format("search"))


def test_what_the_labels_do_not_touch_stays_as_it_was():
    shipped = load_weights()
    refitted = fit_weights(labelled(STATUS, "keep"), shipped)
    assert refitted.features["guess"] == shipped.features["guess"]
    assert not keeps(refitted, "Let me check the imports.")


def test_unlabelled_examples_do_not_move_a_prior():
    assert fit_weights(labelled(CAUSE), load_weights()) == fit_weights([], load_weights()) == load_weights()


def test_a_verdict_on_a_chunk_is_about_its_best_sentence():
    refitted = fit_weights(labelled(CAUSE + " Let me fix it.", "keep"), load_weights())
    assert refitted.features["announces"] == load_weights().features["announces"]


def test_a_fit_from_nothing_is_set_to_an_update_rate():
    examples = labelled(CAUSE, "keep") + labelled(STATUS, "drop") + labelled("Let me read the {} code.")
    weights = with_update_rate(fit_weights(examples), [example.chunk for example in examples], 0.3)
    assert [keeps(weights, example.chunk.text) for example in examples] == [True] * 8 + [False] * 16


def test_a_fit_from_nothing_needs_something_to_keep():
    with pytest.raises(HardwonError, match="no example marks a sentence to keep"):
        fit_weights(labelled(STATUS, "drop"))
