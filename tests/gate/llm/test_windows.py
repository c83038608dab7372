import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.gate.llm.windows import Piece, locate, pack
from hardwon.text.plain import count_tokens

MESSAGE = "Done. The **cache** is keyed by `lockfile`\nhash, so it's stale after a bump. 設定は毎回読み直される。"


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("the cache is keyed by lockfile hash", "The **cache** is keyed by `lockfile`\nhash"),
        ("“so it’s stale after a bump.”", "so it's stale after a bump."),
        ("設定は毎回読み直される", "設定は毎回読み直される"),
    ],
)
def test_a_quote_is_found_despite_markup_and_gives_the_original_words(quote, found):
    span = locate(quote, [Piece("a", "user", "Something else."), Piece("b", "agent", MESSAGE[6:], start=6)])
    assert span and span.id == "b" and MESSAGE[span.start : span.end] == found


@pytest.mark.parametrize("quote", ["The cache is keyed by the branch", "The cache ... after a bump", "is", "", "***"])
def test_a_paraphrase_or_a_scrap_is_no_quote(quote):
    assert locate(quote, [Piece("b", "agent", MESSAGE)]) is None


def test_small_chunks_share_a_window_and_a_large_one_is_cut_between_sentences():
    long = "This sentence has thirty-nine letters. " * 3
    windows = list(pack([Piece("a", "user", "Hi."), Piece("b", "agent", "Hello."), Piece("c", "agent", long)], 20))
    assert [[piece.id for piece in window] for window in windows] == [["a", "b"], ["c"], ["c"]]
    assert windows[1][0].text.endswith("letters.")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab .\n`語😀", max_size=300), st.integers(4, 40))
def test_windows_fit_and_lose_nothing(text, tokens):
    windows = list(pack([Piece("a", "agent", text)], tokens))
    pieces = [piece for window in windows for piece in window]
    assert all(sum(count_tokens(piece.text) for piece in window) <= tokens for window in windows)
    assert all(text.startswith(piece.text, piece.start) for piece in pieces)
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(text.split())
