from support.gate import chunks_of, kept

from hardwon.gate.extractive import ExtractiveGate
from hardwon.gate.weights import Weights, load_weights
from hardwon.training.fit import Example, Sample, fit_weights, regress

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


def test_no_label_gives_a_subject_a_weight():
    assert fit_weights(labelled(CAUSE, "keep"), load_weights()).words.keys() <= load_weights().words.keys()


def test_a_fit_from_nothing_finds_the_odds_in_its_labels():
    rows = [Sample(["a"], [], n < 900) for n in range(1000)] + [Sample([], ["x"], n < 100) for n in range(1000)]
    weights = regress(rows, Weights(0.0, {}, {"x": 0.0}))
    assert 2.0 < weights.margin(["a"]) < 2.3  # the log of 9 to 1 is 2.2
    assert -2.3 < weights.margin([], ["x"]) < -2.0
