import pytest
from msgspec.structs import astuple

from hardwon.training.agreement import agreement, proportion


def test_the_textbook_example():
    result = agreement([(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10 + [(False, False)] * 15)
    assert result.chunks == 50
    assert astuple(result.kappa) == pytest.approx((0.4, 0.125, 0.618), abs=0.001)
    assert (result.precision.value, result.recall.value) == pytest.approx((0.8, 2 / 3))


def test_wilsons_interval():
    assert astuple(proportion(8, 10)) == pytest.approx((0.8, 0.4902, 0.9433), abs=0.0001)


def test_a_few_perfect_labels_prove_little():
    kappa = agreement([(True, True), (False, False)] * 2).kappa
    assert kappa.value == 1 and kappa.low < 0.1


def test_a_labeller_who_always_says_no_gets_no_credit():
    result = agreement([(False, False)] * 95 + [(False, True)] * 5)
    assert (result.kappa.value, result.precision, result.recall.value) == (0, None, 0)


@pytest.mark.parametrize("pairs", [[], [(False, False)] * 9])
def test_kappa_is_not_made_up_where_it_is_undefined(pairs):
    assert agreement(pairs).kappa is None
