import re
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.history import DECISION, MISSING_YAML, RULE, learn, said, working_day
from support.transcripts import ClaudeCode, Codex

from hardwon import features
from hardwon.errors import HardwonError, Unavailable
from hardwon.gate.notes import correct, pin, remember
from hardwon.models import minilm
from hardwon.search.query import query
from hardwon.sources.manage import add_source
from hardwon.store.lexical import TantivyIndex
from hardwon.store.store import Access

OLD = "Always use npm to install the dependencies of this project."
NEW = "From now on use pnpm, not npm, to install the dependencies of this project."
SLOW = "Compiling the frontend takes ages because the bundler cache is wiped in tools/cleanCache.sh."
JAPANESE = "本番データベースの移行は必ず夜間に行うことに決めました。鍵は金庫にあります。"
UNRELATED = ["How do I make a good risotto?", "Why does the lidar drift in the rain?", "calculateShippingCost", "🙂"]
HISTORY = (
    working_day(),
    said("old", OLD, month=1),
    said("new", NEW, month=5),
    said("japanese", JAPANESE),
    Codex("slow", datetime(2026, 4, 1, tzinfo=UTC)).user("What is wrong with CI?").agent(SLOW),
)


@pytest.fixture(scope="module")
def known(tmp_path_factory, embedder):
    """Only to be read."""
    store = features.open_store(tmp_path_factory.mktemp("known"))
    store.embedder = embedder
    learn(store, tmp_path_factory.mktemp("talks"), *HISTORY, embed=True)
    yield store
    store.close()


def own_texts(answer):
    return [hit.details.get("quote", hit.text) for hit in answer.hits]


def test_a_paraphrase_is_found_by_meaning(known):
    asked = "why is the web build so slow?"
    assert not query(known, asked, strategy="lexical").hits
    answer = query(known, asked)
    assert answer.search_strategy == "hybrid" and SLOW in answer.hits[0].text


@pytest.mark.parametrize("strategy", ["auto", "lexical"])
@pytest.mark.parametrize(
    ("asked", "answer"),
    [("Redis", DECISION), ("clean_cache", SLOW), ("tools/cleanCache.sh", SLOW), ("移行", JAPANESE), ("鍵", JAPANESE)],
)
def test_the_floor_never_silences_an_exact_match(known, asked, answer, strategy):
    assert answer in query(known, asked, strategy=strategy).hits[0].text


@pytest.mark.parametrize("strategy", ["auto", "lexical", "semantic"])
def test_an_unrelated_question_gets_nothing(known, strategy):
    assert [text for text in UNRELATED if query(known, text, strategy=strategy).hits] == []


def test_the_floor_can_be_turned_off_or_raised(known):
    assert len(query(known, UNRELATED[0], floor=0, k=3).hits) == 3
    assert not query(known, "why is the web build so slow?", floor=0.9).hits


@pytest.mark.parametrize("embed", [True, False])
def test_the_floor_works_in_a_store_of_three_passages(store, tmp_path, embed):
    learn(store, tmp_path, ClaudeCode().user(DECISION).agent(SLOW).user(RULE), embed=embed)
    assert DECISION in query(store, "why did we stop using Redis for the queue?").hits[0].text
    assert not query(store, "which Kafka partition count did we choose for billing data?").hits


def test_a_quoted_phrase_must_occur_in_that_order(known):
    assert RULE in query(known, '"open a pull request"').hits[0].text
    assert not query(known, '"request a pull"').hits


def test_query_text_is_never_syntax(known):
    for text in ("Redis AND NOT (", "tags:* Redis", "-Redis", 'Redis"', "Redis' OR 1=1 --", "Redis~2^9 [a TO b]"):
        assert DECISION in query(known, text, floor=0, strategy="lexical").hits[0].text
    assert not query(known, "*", floor=0, strategy="lexical").hits


@settings(max_examples=40)
@given(st.text(st.characters() | st.sampled_from('"`*:\\\n\0\ud800')))
def test_any_text_gets_an_answer_or_a_message(known, text):
    try:
        hits = query(known, text, floor=0).hits
        assert all(len(hit.text) <= 1500 and 0 < len(hit.details["quote"]) <= 400 for hit in hits)
    except HardwonError as error:
        assert "empty" in str(error)


def test_a_pasted_trace_finds_its_case(known):
    trace = "".join(f'  File "lib/step_{n}.py", line {n}, in call\n' for n in range(5000))
    assert query(known, MISSING_YAML.replace("\n", "\n" + trace, 1)).hits[0].kind == "case"


@pytest.mark.parametrize(
    "options", [{"strategy": "best"}, {"fusion": "sum"}, {"levels": ["C"]}, {"k": 0}, {"floor": 2}, {"since": "May"}]
)
def test_a_bad_option_is_named(known, options):
    with pytest.raises(HardwonError, match=str(next(iter(options.values()))).strip("[']")):
        query(known, "Redis", **options)


def test_evidence_and_its_passage_are_one_hit_with_the_turns_around_it(known):
    first, *others = query(known, "why did we drop Redis?", floor=0).hits
    assert (first.level, first.details["quote"]) == ("L0", DECISION)
    assert f"It runs now.\n\nuser: {DECISION}\n\nagent: Okay." in first.text
    assert others and not any(DECISION in hit.text for hit in others)


def test_without_level_t_no_text_of_the_archive_is_shown(known):
    assert query(known, "why did we drop Redis?", levels=["L0"]).hits[0].text == DECISION


def test_a_hit_in_a_long_conversation_is_cut_to_1500_characters_around_the_match(store, tmp_path):
    filler = " ".join(f"Step {n} went as planned." for n in range(200))
    learn(store, tmp_path, ClaudeCode().user(filler).agent(f"{filler} The quokka flag is off. {filler}"))
    [hit] = query(store, "quokka").hits
    assert "The quokka flag is off." in hit.text and 1200 < len(hit.text) <= 1500


@pytest.mark.parametrize("level", ["L1", "L2"])
def test_a_memory_or_brief_is_found_through_its_evidence(known, level):
    [hit] = query(known, "why did we drop Redis?", levels=[level]).hits
    assert hit.level == level and "drop Redis" in hit.text


def test_a_replaced_rule_never_outranks_its_replacement(known):
    answer = query(known, OLD)
    assert own_texts(answer)[:2] == [NEW, OLD]
    assert answer.hits[1].details["superseded_by"] == answer.hits[0].id


def test_a_replaced_rule_is_not_shown_as_the_context_of_another_hit(store, tmp_path):
    learn(store, tmp_path, said("old", DECISION, month=1).user(OLD), said("new", NEW, month=5))
    assert OLD not in query(store, "why did we drop Redis?").hits[0].text


def test_a_correction_comes_first_even_if_it_shares_no_word(store, tmp_path):
    learn(store, tmp_path, said("queue", DECISION))
    correct(store, query(store, "Redis").hits[0].id, "It all lives in SQS now.")
    assert own_texts(query(store, "Redis")) == ["It all lives in SQS now.", DECISION]


def test_what_a_person_noted_or_pinned_outranks_its_like(store, tmp_path):
    rules = ["Always sign the release tag with the team key.", "Always push the release tag from a clean checkout."]
    learn(store, tmp_path, *(said(str(n), rule) for n, rule in enumerate(rules)))
    second = query(store, "release tag").hits[1]
    pin(store, second.id)
    assert query(store, "release tag").hits[0].id == second.id
    pin(store, second.id, False)
    note = remember(store, "Write the date of the build into each release tag.", project="shop")
    assert query(store, "release tag").hits[0].id == note.id


def test_commands_do_not_crowd_out_what_was_said(store, tmp_path):
    talk = ClaudeCode().user("Look into it.")
    for n in range(8):
        talk.shell(f"grep exporter port{n}.log", "exporter port")
    learn(store, tmp_path, talk.agent("The exporter is on port 9464 these days."))
    assert "9464" in query(store, "which port is the exporter on?").hits[0].text


@pytest.mark.parametrize("strategy", ["lexical", "semantic"])
def test_filters_apply_before_the_best_are_cut(store, tmp_path, strategy):
    crowd = ClaudeCode("crowd", datetime(2026, 1, 1, tzinfo=UTC))
    for n in range(130):
        crowd.user(f"Cache cache {n}?")
    rule = "Never share the cache between the build machines of different teams."
    learn(store, tmp_path, crowd, embed=strategy == "semantic")
    other = Codex("other", datetime(2026, 6, 9, tzinfo=UTC), cwd="/home/dev/blog").user(rule).agent("Understood.")
    learn(store, tmp_path, other, project="blog", embed=strategy == "semantic")

    def found(**options):
        return [hit.project for hit in query(store, "cache", strategy=strategy, k=1, floor=0, **options).hits]

    assert found() == ["shop"]
    days = {"since": "2026-06-09", "until": "2026-06-09"}
    for only in ({"project": "blog"}, {"agent": "codex"}, {"standing": "conventions"}, {"levels": ["L0"]}, days):
        assert found(**only) == ["blog"]
    assert found(project="blog", until="2026-06-08") == found(agent="pi") == []


def test_date_words_lift_their_period(store, tmp_path):
    learn(store, tmp_path, *(said(str(month), f"The deploy broke at step {month}.", month) for month in (2, 4, 6)))
    for words, month in (("in February", "02"), ("in April", "04"), ("yesterday", "06")):
        assert query(store, f"why did the deploy break {words}?", floor=0).hits[0].time[5:7] == month


def test_the_preferred_project_comes_first_and_only_readable_others_are_named(store, tmp_path):
    learn(store, tmp_path, said("blog", "The old blog once had Redis in front of it."), project="blog")
    learn(store, tmp_path, said("shop", DECISION, cwd="/home/dev/other"))
    assert [hit.project for hit in query(store, "Redis", prefer="shop").hits] == ["shop", "blog"]
    assert [hit.project for hit in query(store, "Redis", prefer="blog").hits] == ["blog", "shop"]
    assert "More is known in: shop." in query(store, "Redis", prefer="blog", k=1).notices
    guest = store.restricted(Access(read=frozenset([store.records.projects().find("blog")])))
    assert "shop" not in str(query(guest, "Redis", prefer="blog").notices)
    assert [hit.project for hit in query(guest, "Redis").hits] == ["blog"]


def test_the_order_of_arrival_and_added_docs_change_no_hit_or_score(known, store, tmp_path):
    def answers(asked):
        texts = ("how do we install dependencies?", "why did the importer fail", "Understood")
        return [[(hit.id, hit.score, hit.text) for hit in query(asked, text, floor=0).hits] for text in texts]

    for transcript in reversed(HISTORY):
        learn(store, tmp_path / "talks", transcript, embed=True)
    (docs := tmp_path / "docs").mkdir()
    (docs / "install.md").write_text(
        "# Installing\n\nWheels spare you a compiler for dependencies.\n", encoding="utf-8"
    )
    add_source(store, "docs", {"type": "folder", "path": docs})
    assert answers(store) == answers(known)
    assert {hit.level for hit in query(store, "install dependencies", levels=["L0", "R"]).hits} == {"L0", "R"}


def test_without_the_model_words_answer_and_nothing_is_downloaded(known, open_store, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(minilm, "_download", lambda: pytest.fail("a query must not download"))
    store = open_store(known.home)
    store.embedder = minilm.MiniLM()
    answer = query(store, "why did we drop Redis?")
    assert answer.search_strategy == "lexical" and DECISION in answer.hits[0].text
    assert "mem embed" in answer.notices[0]


def test_text_that_waits_for_the_embedder_is_found_by_its_words(store, tmp_path):
    learn(store, tmp_path, said("rule", RULE), embed=True)
    learn(store, tmp_path, said("queue", DECISION))
    answer = query(store, "why did we drop Redis?")
    assert answer.search_strategy == "hybrid" and DECISION in answer.hits[0].text
    assert "not embedded yet" in answer.notices[0]


def test_without_the_lexical_index_meaning_answers(known, monkeypatch):
    def down(*_):
        raise Unavailable("The search server is down.")

    monkeypatch.setattr(TantivyIndex, "search", down)
    monkeypatch.setattr(TantivyIndex, "frequencies", down)
    for strategy in ("auto", "lexical"):
        answer = query(known, "why did we drop Redis?", strategy=strategy)
        assert answer.search_strategy == "semantic" and DECISION in answer.hits[0].text
        assert "server is down" in answer.notices[0]
    guest = known.restricted(Access(read=frozenset(project.key for project in known.records.projects())))
    [notice] = query(guest, "why did we drop Redis?").notices
    assert "not searched" in notice and "server is down" not in notice


@pytest.mark.parametrize("fusion", ["scores", "rrf"])
def test_the_explanation_has_the_route_and_each_hit_s_ranks(known, fusion):
    answer = query(known, "why did we drop Redis?", fusion=fusion, explain=True)
    explained, first = answer.explanation, answer.explanation["hits"][0]
    assert (explained["route"]["kind"], explained["route"]["terms"]) == ("question", ["drop", "redis"])
    assert (first["id"], first["lexical"]["rank"], first["semantic"]["rank"]) == (answer.hits[0].id, 1, 1)
    assert (first["fused"] < 0.1) == (fusion == "rrf") and first["relevance"] >= explained["floor"]


def test_a_secret_in_a_query_reaches_neither_index_nor_embedder(known, open_store, monkeypatch):
    secret, seen, search = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8", [], TantivyIndex.search
    store = open_store(known.home)
    store.embedder = SimpleNamespace(
        name=known.embedder.name, embed=lambda t: seen.append(t) or known.embedder.embed(t)
    )
    monkeypatch.setattr(TantivyIndex, "search", lambda *given: seen.append(given[1:]) or search(*given))
    assert DECISION in query(store, f"why did we drop Redis {secret}?").hits[0].text
    assert len(seen) == 2 and not re.search(r"(?i)a1b2|redacted", str(seen))
