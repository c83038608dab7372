import pytest
from support.sources import Folder, Repository, contents
from support.transcripts import ClaudeCode

RULE = "Always drain the queue before a restart, because jobs in flight are otherwise run twice."


@pytest.fixture
def docs(tmp_path):
    docs = Folder(tmp_path / "my docs")
    docs.put("restart.md", f"# Restarting\n\n{RULE}\n")
    docs.put("logs [old].md", "# Logs\n\nThey are kept for a week.\n")
    return docs


def paths(mem):
    return sorted(node["source"]["path"] for node in mem.lines("export", "--level", "R"))


def test_documentation_is_found_on_request_and_teaches_nothing(mem, docs, tmp_path, monkeypatch):
    mem("ref", "add", "docs", docs.root)
    hit = mem.json("query", "drain the queue", "--level", "R")["hits"][0]
    assert hit["source"] == {"path": str(docs.root / "restart.md"), "line": 1}
    assert not mem.json("query", "drain the queue", "--floor", 0)["hits"]
    talk = ClaudeCode().user("What does the manual say?").agent(RULE).user("Thanks.").write(tmp_path / "talks")
    mem("ingest", talk, "--no-embed")
    assert not mem.lines("export", "--level", "L0")
    monkeypatch.setenv("MEM_HOME", str(tmp_path / "without the docs"))
    mem("ingest", talk, "--no-embed")
    assert [node["text"] for node in mem.lines("export", "--level", "L0")] == [RULE]


def test_a_relative_path_is_saved_in_full_and_adding_again_replaces(mem, docs, monkeypatch):
    monkeypatch.chdir(docs.root)
    assert mem("ref", "add", "docs", ".", "--no-embed").stdout == "docs: 2 added\n"
    assert mem("ref", "add", "docs", "logs [old].md", "--no-embed").stdout == "docs: 1 retired, 1 unchanged\n"
    assert paths(mem) == [str(docs.root / "logs [old].md")]
    (listed,) = mem.json("ref", "list")["sources"]
    assert (listed["location"], listed["documents"]) == (str(docs.root), 1)


def test_the_type_is_told_from_the_location(mem, docs, tmp_path):
    docs.put(".obsidian/app.json", "{}")
    repository = Repository(tmp_path / "repo")
    repository.put("a.md", "Text")
    for name, *location in (("a", docs.root), ("b", repository.root.as_uri()), ("c", repository.root, "--ref", "main")):
        mem("ref", "add", name, *location, "--no-embed")
    assert [source["type"] for source in mem.json("source", "list")["sources"]] == ["obsidian", "git", "git"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["docs", "folder", "path=no-such-folder"], "does not exist"),
        (["docs", "folder", "pth=x"], 'did you mean "path"'),
        (["docs", "folder"], "needs the setting `path`"),
        (["docs", "folder", "x"], "KEY=VALUE"),
        (["docs", "s4"], 'did you mean "s3"'),
        (["../up", "folder", "path=."], "a source's name"),
        (["docs", "skills", "path=."], "mem source remove docs"),
        (["new", "paperless", "url=http://127.0.0.1", "token_env=hunter2"], "token_env"),
        (["new", "git", "url=https://me:" + "hunter2@127.0.0.1/a.git"], "holds a login"),
    ],
)
def test_a_source_that_will_not_do_changes_nothing(mem, docs, home, arguments, complaint):
    mem("source", "add", "docs", "folder", f"path={docs.root}", "include=*.md", "--no-embed")
    before = (home / "config.yaml").read_bytes(), contents(home / "log")
    message = mem("source", "add", *arguments, ok=1).stderr
    assert complaint in message
    assert "hunter2" not in message
    assert ((home / "config.yaml").read_bytes(), contents(home / "log")) == before


def test_a_mistake_in_the_config_names_its_line(mem, home):
    home.mkdir()
    (home / "config.yaml").write_text("sources:\n  docs:\n    type: folder\n    path: .\n    exlude: [a]\n", "utf-8")
    assert 'line 5: unknown setting "exlude"' in mem("source", "sync", ok=1).stderr
    assert 'did you mean "exclude"' in mem("source", "status", ok=1).stdout
    mem("source", "remove", "docs")
    assert mem.json("source", "status") == {"sources": []}


def test_a_dry_run_names_the_drift_and_a_failure_sets_the_exit_status(mem, docs):
    mem("ref", "add", "docs", docs.root, "--no-embed")
    docs.delete("restart.md")
    assert f"retired {docs.root / 'restart.md'}" in mem("source", "sync", "--dry-run").stdout
    assert len(paths(mem)) == 2
    docs.put("broken.pdf", b"%PDF-1.7 and no more")
    docs.put("photo.png", b"\x89PNG")
    done = mem("source", "sync", "docs", "--no-embed", ok=1)
    assert done.stdout == "docs: 1 retired, 1 unchanged, 1 skipped, 1 failed\n"
    assert "broken.pdf: it cannot be read as a PDF" in done.stderr
    assert "photo.png" in done.stderr
    assert "docs  failing  1 document" in mem("source", "status", ok=1).stdout
    assert 'did you mean "docs"' in mem("source", "sync", "dcos", ok=1).stderr


def test_removing_is_reversible_and_reaches_a_block_deleted_by_hand(mem, docs, home):
    mem("ref", "add", "docs", docs.root, "--no-embed")
    assert mem.json("ref", "remove", "docs") == {"name": "docs", "retired": 2}
    assert not paths(mem)
    assert not (home / "vault" / "references").exists()
    mem("ref", "add", "docs", docs.root, "--no-embed")
    (home / "config.yaml").unlink()
    mem("source", "sync")
    assert len(paths(mem)) == 2
    assert "not in config.yaml" in mem("ref", "list").stdout
    mem("ref", "remove", "docs")
    assert not paths(mem)
