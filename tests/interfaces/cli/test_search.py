import sys

import pytest
from support.history import DECISION, learn, said

from hardwon.interfaces.cli.snippets import highlighted


@pytest.fixture
def blog(store, tmp_path):
    """The folder of the second of two projects that know Redis."""
    (folder := tmp_path / "blog").mkdir()
    learn(store, tmp_path, said("shop", DECISION))
    learn(store, tmp_path, said("blog", "The old blog once had Redis in front of it.", cwd=folder), project="blog")
    return folder


def test_a_hit_leads_with_its_quote_and_then_gives_date_and_source_without_colour_in_a_pipe(mem, blog):
    quote, about, source = mem("query", "why did we drop Redis?", "--project", "shop").stdout.splitlines()
    assert quote == DECISION and about.startswith("  2026-03-01 · shop · said by the user · L0 evidence ")
    assert source.endswith(".jsonl:1")


def test_doubt_comes_first_and_a_name_that_occurs_nowhere_is_said_to(mem, blog):
    shown = mem("query", "why did we drop Redis in queue_worker.py?", "--project", "shop").stdout
    assert shown.startswith(f"No answer found. Closest:\n\n{DECISION}")
    assert shown.endswith('"queue_worker.py" occurs nowhere in what was searched.\n')


def test_a_question_that_names_only_a_day_can_be_explained(mem, blog):
    assert "→ timeline" in mem("query", "what did we do on 2026-03-01?", "--explain").stdout


def test_the_current_folder_s_project_comes_first(mem, blog, monkeypatch):
    assert mem.json("query", "drop Redis")["hits"][0]["project"] == "shop"
    monkeypatch.chdir(blog)
    assert [hit["project"] for hit in mem.json("query", "drop Redis")["hits"]] == ["blog", "shop"]


def test_nothing_known_is_no_error(mem, blog):
    assert mem("query", "how do I make risotto?").stdout == "Nothing known.\n"


def test_an_empty_store_says_how_to_fill_it(mem):
    done = mem("query", "Redis")
    assert done.stdout == "Nothing known.\n" and "mem ingest" in done.stderr


def test_explain_shows_the_route_and_what_really_ran(mem, blog):
    done = mem("query", "why did we drop Redis?", "--explain")
    assert "route: question → lexical" in done.stdout and "lexical #1 (BM25" in done.stdout
    assert "mem embed" in done.stderr


def test_a_batch_stays_in_step_past_an_empty_query(mem, blog):
    requests = '{"text": " "}\n{"text": "Redis", "project": "blog"}\n'
    empty, found = mem.lines("query", "--batch", stdin=requests, ok=1)
    assert "empty" in empty["error"] and [hit["project"] for hit in found["hits"]] == ["blog"]


def test_matches_are_highlighted_on_a_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = highlighted("We dropped getUser\x07 の移行は", ["drop", "user", "移", "移行", "行"])
    assert shown.replace("\x1b[1;33m", "<").replace("\x1b[0m", ">") == "We <dropped> <getUser> の<移行>は"
