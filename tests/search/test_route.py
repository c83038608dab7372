import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.search.fusion import reciprocal_ranks, standardised
from hardwon.search.route import MOST_TERMS, route, within_project


def newest():
    return "2026-03-18T09:00:00.000Z"


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("phrase", ['"connection reset by peer"', "“all or nothing”"]),
        ("path", ["src/billing/invoice.py", "Cargo.toml", "C:\\work\\shop"]),
        ("identifier", ["getUserById", "MAX_RETRIES", "--force-with-lease", "TS2345", "std::vector", "a550f267"]),
        ("error", ["KeyError: 'region'", "fatal: bad object HEAD", "error[E0382]: use of moved value"]),
        ("question", ["why did we drop Redis", "is KeyError: 'x' known?", "移行はいつですか？"]),
        ("words", ["release branch naming", "redis", "移行", "🙂", "error handling"]),
    ],
)
def test_a_query_is_classified_by_its_text_alone(kind, texts):
    assert [route(text).kind for text in texts] == [kind] * len(texts)


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("yesterday", "2026-03-17", "2026-03-19"),
        ("last week", "2026-03-04", "2026-03-19"),
        ("3 days ago", "2026-03-15", "2026-03-16"),
        ("in February", "2026-02-01", "2026-03-01"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("in May 2024", "2024-05-01", "2024-06-01"),
        ("since January", "2026-01-01", "2026-03-19"),
        ("on March 2", "2026-03-02", "2026-03-03"),
        ("on the 3rd of May, 2024", "2024-05-03", "2024-05-04"),
        ("on Monday", "2026-03-16", "2026-03-17"),
        ("between 2026-01-05 and 2026-01-07", "2026-01-05", "2026-01-08"),
        ("on 2026-01-31", "2026-01-31", "2026-02-01"),
    ],
)
def test_date_words_are_measured_from_the_newest_event_and_are_no_terms(words, since, until):
    chosen = route(f"what broke {words}?", newest)
    assert (chosen.period.since, chosen.period.until, chosen.terms) == (since, until, ("broke",))


@pytest.mark.parametrize("text", ["may we march on", "what broke on 2026-02-31?", "what broke in May 0000?"])
def test_what_is_no_date_stays_words(text):
    assert route(text, newest).period is None


def test_a_pasted_trace_is_searched_by_the_lines_that_say_what_failed():
    noise = [f"compiling module_{n} ... ok" for n in range(2500)]
    chosen = route("\n".join([*noise, "ModuleNotFoundError: No module named 'yaml'", *noise]))
    assert chosen.kind == "error" and "yaml" in chosen.terms and len(chosen.meaning) <= 600


def test_a_project_s_own_name_is_left_out_of_a_question_but_not_out_of_a_path():
    assert within_project(route("How are shop's prices rounded?"), "shop").terms == ("prices", "rounded")
    assert "shop" in within_project(route("Why is shop/prices.py slow?"), "shop").terms
    assert "shop" in within_project(route("What is shop?"), "shop").terms


@given(st.text())
def test_any_text_has_a_route(text):
    assert len(route(text, newest).terms) <= MOST_TERMS


def test_standardised_scores_do_not_depend_on_an_engine_s_scale():
    scored = [("a", 9.0), ("b", 4.0), ("c", 3.0)]
    assert standardised(scored, 3) == pytest.approx(standardised([(i, s / 20 + 0.3) for i, s in scored], 3))
    assert standardised(scored, 3)["c"] == 0 < standardised(scored, 100)["c"]


def test_reciprocal_ranks_use_60():
    assert reciprocal_ranks([("a", 9.0), ("b", 4.0)], 100) == {"a": 1 / 61, "b": 1 / 62}


@pytest.mark.parametrize(
    ("is_bare", "texts"),
    [
        (True, ["What did we do last week?", "yesterday", "where did we leave off?", "who touched src/app.py?"]),
        (False, ["what broke last week?", "what does app.py do?", "why did app.py change?", "work", "what is it?"]),
        (False, ["how do we work?", "how do we ship?"]),
    ],
)
def test_a_question_that_asks_only_what_was_done_is_for_the_timeline(is_bare, texts):
    assert [route(text, newest).is_bare for text in texts] == [is_bare] * len(texts)
