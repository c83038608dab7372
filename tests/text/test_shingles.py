import pytest

from hardwon.text.shingles import ShingleMatcher

PAGE = """Rotate the [signing key](keys.md) before every release, because
**old clients** cache it for a week. Backups run at night.
本番の移行は必ず夜間に行う。"""


@pytest.fixture
def matcher():
    matcher = ShingleMatcher()
    matcher.add(PAGE)
    return matcher


@pytest.mark.parametrize(
    "quote",
    [
        "Rotate the signing key before every release, because old clients cache it for a week.",
        "The docs say: ROTATE the `signing key` before every release because old clients cache it",
        "Rotate the signing key before each release, because old clients cache it for a week.",
        "移行は必ず夜間に行う",
    ],
)
def test_a_quotation_is_covered_however_it_is_dressed(matcher, quote):
    assert matcher.covers(quote)


@pytest.mark.parametrize(
    "own",
    [
        "We decided not to rotate the signing key, since the hardware module that holds it cannot export one.",
        "week a for it cache clients old because release every before key signing the rotate",
        "signing key",
        "",
    ],
)
def test_own_words_are_not_covered(matcher, own):
    assert not matcher.covers(own)
