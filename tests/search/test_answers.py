"""What leads an answer, and how sure it is."""

from datetime import UTC, datetime

import pytest
from support.curating import SHORT_REVIEW, first_reply, learn_shop
from support.history import DECISION, learn, said
from support.model_server import configure, model_server
from support.transcripts import ClaudeCode

from hardwon import features
from hardwon.gate.notes import remember
from hardwon.search.answer_text import answer_text
from hardwon.search.query import query

GUESS = "Let me check whether the export is slow in the PDF renderer."
CAUSE = "The export was slow because `load_rows` ran one query for each invoice, not the renderer."
FILLER = " ".join(f"Step {n} of the cleanup went as planned." for n in range(12))
CHAT = (
    (1, "I adopted a greyhound called Biscuit.", "We walk by the reservoir."),
    (2, "I signed up for a course in bookbinding.", "We walk by the orchard."),
    (3, "My sister moved to Tromsø for a job at the observatory.", "We walk by the harbour."),
)


def on(month, day=1, name=None):
    return ClaudeCode(name or f"{month}-{day}", datetime(2026, month, day, 9, tzinfo=UTC))


@pytest.fixture(scope="module")
def known(tmp_path_factory, embedder):
    """Only to be read."""
    store = features.open_store(tmp_path_factory.mktemp("known"))
    store.embedder = embedder
    export = on(4, 2).user("Have a look at the invoice export.").agent(GUESS).user("Go on.")
    export.edit("/home/dev/shop/src/export/rows.py", "a", "b").agent(f"{FILLER} {CAUSE} {FILLER}")
    limits = on(4, 10).user("Limit the uploads.").agent("An upload may now have at most 5000 rows.")
    chats = [on(month).user(fact).agent("How nice.").user(walk).agent("Enjoy it.") for month, fact, walk in CHAT]
    chats += [on(month, 9).user(f"The commute takes {month + 1}0 minutes.") for month in (1, 2, 3)]
    learn(store, tmp_path_factory.mktemp("talks"), export, limits, said("queue", DECISION, 2), *chats, embed=True)
    yield store
    store.close()


@pytest.mark.parametrize("strategy", ["auto", "lexical"])
def test_the_conclusion_leads_and_not_the_guess_or_what_surrounds_it(known, strategy):
    answer = query(known, "why was the export slow?", strategy=strategy)
    first = answer.hits[0]
    assert answer.confident and first.details["quote"] == CAUSE and FILLER in first.text
    assert answer_text(answer).startswith(f"{CAUSE}\n[2026-04-02 · shop · agent · ")


def test_a_hit_names_the_evidence_that_its_quote_is_from(known):
    kept = query(known, "why did we drop Redis?").hits[0]
    assert known.records.node(kept.details["evidence"]).text == kept.details["quote"] == DECISION
    assert "evidence" not in query(known, "why did we drop Redis?", levels=["T"]).hits[0].details


def test_a_quote_of_one_endless_sentence_holds_the_match(store, tmp_path):
    words = " ".join(f"field{n}" for n in range(90))
    learn(store, tmp_path, ClaudeCode().user(f"{words} quokka {words[:60]}"))
    quote = query(store, "quokka").hits[0].details["quote"]
    assert "quokka" in quote and len(quote) <= 400


def test_a_quoted_question_brings_its_reply(store, tmp_path):
    learn(store, tmp_path, ClaudeCode().user("Which port does the metrics exporter use?").agent("It is 9464."))
    assert "9464" in query(store, "metrics exporter port").hits[0].details["quote"]


@pytest.mark.parametrize(
    "asked",
    ["how many seconds did the slow export take?", "why is the upload limited to 5000 rows and not more bytes?"],
)
def test_a_question_on_a_known_subject_without_an_answer_is_doubted_and_short(known, asked):
    answer = query(known, asked)
    assert answer.hits and not answer.confident
    assert answer_text(answer).startswith("No answer found. Closest:") and len(answer_text(answer)) < 900


def test_a_fact_that_was_said_once_and_plainly_is_not_doubted(store):
    remember(store, "Staging deploys happen on Tuesdays only.", project="shop")
    assert query(store, "when do staging deploys happen?").confident and query(store, "staging deploys").confident


@pytest.mark.parametrize(
    ("asked", "unknown"),
    [
        ("src/export/columns.py", ["src/export/columns.py"]),
        ("why did we drop Redis for Kafka?", ["Kafka"]),
        ("why was save_rows slow in the export?", ["save_rows"]),
        ("why was loadRows slow in the export, e.g. 1.5s?", []),
        ("why is src/export/rows.py slow?", []),
    ],
)
def test_a_path_or_name_that_occurs_nowhere_is_said_to(known, asked, unknown):
    answer = query(known, asked)
    assert answer.unknown == unknown and not (unknown and answer.confident)
    assert ("occurs nowhere" in answer_text(answer)) == bool(unknown)


def test_5k_finds_5000(known):
    assert "5000 rows" in query(known, "5k").hits[0].details["quote"]


@pytest.mark.parametrize(
    ("history", "related", "unrelated"),
    [
        (["因为缓存过期太快，所以页面很慢。", "我们的按钮是蓝色的。"], "页面为什么很慢？", "我们的会议室在哪里？"),
        (
            ["로그 파일은 서버에 보관합니다.", "우리 버튼은 파란색입니다."],
            "로그 파일을 어디에 저장해야 해?",
            "우리 회의는 언제 해?",
        ),
        (["Журналы храним в облаке.", "Почему у нас кнопка синяя?"], "где журнал?", "почему у нас нет отпуска?"),
    ],
)
def test_other_scripts_find_what_is_related_and_nothing_else(store, tmp_path, history, related, unrelated):
    learn(store, tmp_path, *(said(str(n), text) for n, text in enumerate(history)), embed=True)
    assert query(store, related).hits[0].details["quote"] == history[0]
    assert answer_text(query(store, unrelated)) == "Nothing known."


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("what is my dog's name?", "Biscuit"),
        ("where did we walk in January?", "reservoir"),
        ("where did we walk on 1 February 2026?", "orchard"),
        ("how long is the commute?", "40 minutes"),
    ],
)
def test_a_chat_is_searched_by_fact_and_date_and_the_newest_state_leads(known, asked, answer):
    assert answer in query(known, asked, floor=0).hits[0].details["quote"]


@pytest.mark.parametrize(
    ("asked", "options", "days"),
    [
        ("What did we do last week?", {}, ["2026-04-10", "2026-04-02"]),
        ("what happened on 2026-04-02?", {}, ["2026-04-02"]),
        ("what did we do?", {"since": "2026-04-05"}, ["2026-04-10"]),
        ("what did we do on 2026-04-03?", {}, []),
        ("who changed src/export/rows.py?", {}, ["2026-04-02"]),
        ("src/export/rows.py", {}, ["2026-04-02"]),
    ],
)
def test_days_and_edited_files_are_answered_from_the_timeline(known, asked, options, days):
    answer = query(known, asked, **options)
    assert (answer.search_strategy, answer.confident) == ("timeline", bool(days))
    assert [hit.time[:10] for hit in answer.hits] == days
    assert all(hit.details["quote"].startswith("Asked: ") and hit.source.path for hit in answer.hits)


def test_a_curated_point_is_found_by_its_own_words_and_by_its_subjects(mem, home, store, tmp_path):
    learn_shop(store, tmp_path / "talks")
    with model_server(first_reply) as server:
        configure(home, server)
        mem("curate", "--project", "shop", "--yes")
    store.refresh()
    for asked, text in (("billing team review", SHORT_REVIEW), ("lost rows", "`make sync --fast` skips the lock.")):
        assert ("point", text) in [(hit.kind, hit.details["quote"]) for hit in query(store, asked).hits]
