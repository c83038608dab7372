import sys

import pytest
from support.history import DECISION, learn, said
from support.transcripts import ClaudeCode

from hardwon.interfaces.cli.snippets import highlighted, snippet


@pytest.fixture
def blog(store, tmp_path):
    """The folder of the second of two projects that know Redis."""
    (folder := tmp_path / "blog").mkdir()
    learn(store, tmp_path, said("shop", DECISION))
    learn(store, tmp_path, said("blog", "The old blog once had Redis in front of it.", cwd=folder), project="blog")
    return folder


def test_a_hit_shows_its_level_date_project_and_source_without_colour_in_a_pipe(mem, blog):
    shown = mem("query", "why did we drop Redis?", "--project", "shop").stdout
    assert shown.startswith("L0 evidence  2026-03-01 · shop") and ".jsonl:1" in shown
    assert "drop Redis" in shown and "\x1b" not in shown


def test_evidence_leads_whole_and_what_matches_around_it_follows(mem, store, tmp_path):
    asked = "Could Redis be the reason that our jobs go missing?"
    learn(store, tmp_path, ClaudeCode().user(asked).agent("Let me look.").user(DECISION).agent("Okay."))
    lines = mem("query", "why did we drop Redis?").stdout.splitlines()
    assert lines[1:3] == [f"  {DECISION}", f"  │ user: {asked} …"]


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


def test_a_snippet_keeps_the_matching_sentence_of_a_long_text():
    filler = " ".join(f"Step {n} went as planned." for n in range(30))
    shown = snippet(f"{filler} The quokka flag is off. {filler}", ["quokka"], 200)
    assert shown.startswith("… The quokka flag is off.") and shown.endswith("…") and len(shown) < 200
