import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.text import tokens as module
from hardwon.text.tokens import content_tokens, stems, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("getUserById", "get user by id getuserbyid"),
        ("get_user_by_id", "get user by id getuserbyid"),
        ("HTTPServer URLs", "http server httpserver urls"),
        ("--force-with-lease", "force with lease forcewithlease"),
        ("src/app.ts C:\\Users\\dev", "src app ts c users dev"),
        ("sha256 TS2345 __init__", "sha256 ts2345 init"),
        ("Café ｆｕｌｌ Ошибка", "cafe full ошибка"),
        ("データ移行", "デー ータ タ移 移 移行 行"),
        ("한국어 APIの", "한국 국어 api の"),
        ("5k 5,000 (1.5K) 2M 5m x5k 1,2,3", "5000 5000 1500 2000000 5m x5k 1 2 3"),
        ("🙂 ... " + "f" * 41, ""),
    ],
)
def test_words_are_split_as_a_programmer_reads_them(text, expected):
    assert tokens(text) == expected.split()


def test_function_words_are_no_content():
    assert content_tokens("Why didn't we use the cache?") == ["use", "cache"]
    assert content_tokens("Почему у нас кэш?") == ["кэш"]
    assert content_tokens("我们的缓存呢？") == ["缓", "缓存", "存"]


def test_russian_words_meet_in_their_other_forms():
    assert stems(tokens("резервные копии, платёжный журнал")) == stems(tokens("Резервную копию платежного журнала"))


@given(st.text() | st.text("aB_-/ 1é移の\u0301ßİ"))
def test_any_text_has_one_stem_for_each_token(text):
    assert len(stems(tokens(text))) == len(tokens(text))


def test_what_is_remembered_stays_small_and_changes_nothing(monkeypatch):
    text = " ".join(f"(name{n}/get_{n})" for n in range(100))
    expected = tokens(text)
    monkeypatch.setattr(module, "REMEMBERED", 10)
    module._PIECES.clear()
    assert tokens(text) == expected and len(module._PIECES) < 20
