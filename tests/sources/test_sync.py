import shutil
from typing import ClassVar

import pytest
from support.sources import Folder, Repository, configure, contents, pages
from support.transcripts import ClaudeCode

from hardwon import retry
from hardwon.errors import HardwonError, Unavailable
from hardwon.sources import registry
from hardwon.sources.connector import SourceSettings
from hardwon.sources.manage import add_source, list_sources
from hardwon.sources.sync import run, sync
from hardwon.store.events import WriterData
from hardwon.types.documents import ENTRY, Deferred, Document, Entry, Skipped
from hardwon.types.events import Draft, new_id
from hardwon.upkeep.forget import forget, plan_forget


@pytest.fixture
def docs(tmp_path, home):
    docs = Folder(tmp_path / "docs")
    docs.put("a.md", "# Feeding\n\nFeed the quokka.\n")
    docs.put("b.md", "# Brushing\n\nBrush the wombat.\n")
    configure(home, docs=docs.block)
    return docs


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(retry.time, "sleep", waits.append)
    return waits


@pytest.fixture
def scripted(store, monkeypatch):
    """Syncs a source whose scans are these lists, one after the other. An exception in a list is raised."""

    def sync_with(*scans):
        remaining = iter(scans)

        class Scripted:
            pipeline: ClassVar = "documents"
            Settings = SourceSettings

            def __init__(self, settings, folders):
                pass

            def scan(self):
                return map(outcome, next(remaining))

        monkeypatch.setattr("hardwon.sources.configured.connector_class", lambda _: Scripted)
        configure(store.home, it={"type": "scripted"})
        return synced(store)

    return sync_with


def outcome(value):
    if isinstance(value, BaseException):
        raise value
    return value


def page(key, text=""):
    return Document(key=key, path=f"/docs/{key}", text=text or key)


def deferred(key, *outcomes, version="1"):
    remaining = list(outcomes)
    return Deferred(key=key, path=f"/docs/{key}", version=version, read=lambda: outcome(remaining.pop(0)))


def synced(store):
    return sync(store, embed=False).sources[0]


def test_a_second_sync_embeds_and_logs_nothing_even_without_its_notes(docs, store, home):
    assert sync(store).embedded == 2
    log = contents(home / "log")
    shutil.rmtree(home / "sources")
    again = sync(store)
    assert (again.embedded, again.sources[0].unchanged) == (0, 2)
    assert contents(home / "log") == log


def test_the_log_alone_gives_the_same_sections_and_vault(docs, store, home, open_store, tmp_path):
    synced(store)
    docs.put("a.md", "# Feeding\n\nFeed the numbat.\n\n## Water\n\nDaily.\n")
    docs.delete("b.md")
    synced(store)
    shutil.copytree(home / "log", tmp_path / "copy" / "log")
    copy = open_store(tmp_path / "copy")
    assert pages(copy) == ["Daily.", "Feed the numbat."]
    assert list(copy.records.scan()) == list(store.records.scan())
    assert contents(copy.home / "vault") == contents(home / "vault")
    listing = (home / "vault/references/docs.md").read_text(encoding="utf-8")
    assert "a.md" in listing
    assert "b.md" not in listing


def test_a_copy_of_the_vault_is_not_read_back(docs, store, home):
    synced(store)
    shutil.copytree(home / "vault", docs.root / "memory")
    report = synced(store)
    assert not report.added
    assert {skip.reason for skip in report.skipped} == {"hardwon wrote it"}


def test_a_log_restored_from_an_older_backup_is_filled_up_again(docs, store, home, tmp_path):
    synced(store)
    shutil.copytree(home / "log", tmp_path / "backup")
    docs.put("a.md", "Feed the numbat.")
    synced(store)
    shutil.rmtree(home / "log")
    shutil.copytree(tmp_path / "backup", home / "log")
    assert len(synced(store).changed) == 1
    assert "Feed the numbat." in pages(store)


def test_an_empty_mount_point_retires_nothing(docs, store):
    synced(store)
    docs.cut_off()
    docs.root.mkdir()
    assert "unmounted" in synced(store).error
    assert len(pages(store)) == 2


@pytest.mark.parametrize("fault", [HardwonError("refused"), KeyError("a bug"), Skipped("/docs/sub", "no", failed=True)])
def test_a_listing_that_is_not_whole_keeps_what_it_read_and_retires_nothing(scripted, store, fault):
    scripted([page("a"), page("b")])
    assert not scripted([page("c"), fault]).ok
    assert pages(store) == ["a", "b", "c"]


def test_a_bad_document_keeps_its_stored_version_and_stops_nothing_else(scripted, store):
    scripted([page("a"), page("b")])
    report = scripted([deferred("a", ValueError("damaged")), page("c")])
    assert [(failure.path, failure.reason) for failure in report.failed] == [("/docs/a", "ValueError: damaged")]
    assert pages(store) == ["a", "c"]


def test_what_is_unavailable_is_tried_again_after_ever_longer_waits(scripted, store, waits):
    down = Unavailable("down")
    report = scripted([page("a"), down], [down], [page("a"), deferred("b", down, page("b"))])
    assert (report.ok, report.added, waits) == (True, ["/docs/a", "/docs/b"], [0.5, 2.0, 0.5])


def test_an_outage_does_not_cost_the_retries_of_every_document(scripted, waits):
    report = scripted([deferred(str(number), *[Unavailable("down")] * 4) for number in range(50)])
    assert (report.error, len(waits)) == ("down", 9)


def test_an_interrupted_sync_goes_on_without_fetching_again(scripted, store, monkeypatch):
    monkeypatch.setattr(run, "BATCH_ITEMS", 1)
    scanned = Skipped("/docs/scan", "no text")
    with pytest.raises(KeyboardInterrupt):
        scripted([deferred("scan", scanned), deferred("a", page("a")), KeyboardInterrupt()])
    report = scripted([deferred("scan"), deferred("a"), deferred("b", page("b"))])
    assert (report.ok, report.unchanged, report.added, len(report.skipped)) == (True, 1, ["/docs/b"], 1)


def test_a_source_of_documents_cannot_feed_another_pipeline(scripted, store):
    assert "does not take" in scripted([Entry(key="a", path="/a", kind="skill", data={})]).error
    assert not store.records.count_events(ENTRY)


def test_one_bad_source_stops_no_other(docs, store, home):
    configure(home, typo={"type": "foldr"}, gone={"type": "folder", "path": str(home.parent / "gone")}, docs=docs.block)
    report = sync(store, embed=False)
    assert [source.ok for source in report.sources] == [False, False, True]
    assert 'line 4: unknown source type "foldr" (did you mean "folder"?)' in report.sources[0].error
    assert not report.ok


def test_health_follows_each_sync_and_stays_out_of_the_log(docs, store, home):
    synced(store)
    log = contents(home / "log")
    docs.cut_off()
    synced(store)
    (failing,) = list_sources(store)
    assert "does not exist" in failing.problem
    assert failing.documents == 2
    assert failing.lag_seconds is not None
    shutil.move(docs.root.with_name("unmounted"), docs.root)
    synced(store)
    (well,) = list_sources(store)
    assert (well.problem, well.last_error) == ("", failing.problem)
    assert well.last_success > failing.last_success
    assert contents(home / "log") == log


@pytest.mark.parametrize("since", ["unchanged", "edited", "deleted"])
def test_a_forgotten_page_leaves_the_disk_and_never_returns(docs, store, home, since):
    synced(store)
    {"unchanged": lambda: None, "edited": lambda: docs.put("a.md", "Other"), "deleted": lambda: docs.delete("a.md")}[
        since
    ]()
    synced(store)
    forget(store, plan_forget(store, match="quokka"))
    docs.put("a.md", "Feed the quokka twice.")
    assert [skip.reason for skip in synced(store).skipped] == ["it was forgotten"]
    (home / "config.yaml").unlink()
    add_source(store, "wider", {"type": "folder", "path": str(docs.root.parent)}, embed=False)
    assert set(pages(store)) == {"Brush the wombat."}
    assert b"quokka" not in b"".join(contents(home).values())


def test_redaction_sees_through_escapes_and_keeps_line_numbers(docs, store, home):
    noise = "a1B2c3D4e5F6" * 3
    key = "\n".join(["-----BEGIN PRIV" + "ATE KEY-----", *[noise * 2] * 3, "-----END PRIV" + "ATE KEY-----"])
    docs.put("a.md", f"# Keys\n\n{key}\n\nUse ghp\\_{noise}\n\n## Rotation\n\nYearly.\n")
    synced(store)
    assert noise.encode() not in b"".join(contents(home).values())
    assert [node.source.line for node in store.records.nodes(level="R") if "Yearly" in node.text] == [11]


def test_a_git_hit_cites_a_commit_that_holds_its_lines(store, home, tmp_path):
    repository = Repository(tmp_path / "repo")
    repository.put("docs/a.md", "# Feeding\n\n## Water\n\nDaily.\n")
    commit = repository.git("rev-parse", "HEAD")
    configure(home, docs=repository.block)
    synced(store)
    repository.put("main.py", "pass")
    shutil.rmtree(home / "sources")
    assert synced(store).unchanged == 1
    (node,) = store.records.nodes(level="R")
    assert (node.details["commit"], node.source.path) == (commit, str(repository.root / "docs/a.md"))
    assert (node.source.line, node.details["end_line"]) == (3, 5)


def test_giving_a_source_a_project_moves_its_pages(docs, store, home):
    synced(store)
    configure(home, docs=docs.block | {"project": "zoo"})
    assert len(synced(store).retired) == 2
    assert [node.project for node in store.records.nodes(level="R")] == [store.records.projects().find("zoo")] * 2
    assert [path.as_posix() for path in contents(home / "vault") if path.name == "docs.md"] == [
        "projects/zoo/references/docs.md"
    ]
    assert synced(store).unchanged == 2


def test_a_teammates_source_of_the_same_name_is_left_alone(docs, store, home, open_store, tmp_path):
    theirs, teammate = Folder(tmp_path / "theirs"), open_store(tmp_path / "teammate")
    theirs.put("c.md", "Count the emus.")
    add_source(teammate, "docs", theirs.block | {"project": "zoo"}, embed=False)
    zoo = teammate.records.projects().find("zoo")
    teammate.append(zoo, [Draft("writer", new_id(), WriterData("kim"), about=teammate.writer)])
    shutil.copytree(teammate.home / "log", home / "log")
    configure(home, docs=docs.block | {"project": "zoo"})
    assert not synced(store).retired
    assert "Count the emus." in pages(store)
    assert synced(teammate).unchanged == 1


def test_a_source_of_transcripts_goes_to_the_gate(store, home, tmp_path):
    rule = "From now on always use pnpm to install the dependencies of this project."
    path = ClaudeCode().user(rule).agent("Understood.").write(tmp_path / "talks")
    configure(home, talks={"type": "transcripts", "path": str(path.parent), "project": "shop"})
    assert sync(store, dry_run=True).sources[0].changed == [str(path)]
    assert not list(store.records.nodes())
    assert synced(store).ingest.transcripts == 1
    assert [node.text for node in store.records.nodes(level=("L0", "R"))] == [rule]
    assert synced(store).unchanged == 1


PLUG_IN = """
from hardwon.sources.connector import SourceSettings
from hardwon.types.documents import Document

class Wiki:
    pipeline = "documents"

    class Settings(SourceSettings, frozen=True):
        space: str

    def __init__(self, settings, folders):
        self.space = settings.space

    def scan(self):
        yield Document(key="1", path="wiki://1", text=f"Welcome to {self.space}.")
"""


def test_another_package_adds_a_connector_by_entry_point(store, home, tmp_path, monkeypatch):
    package = Folder(tmp_path / "site-packages")
    package.put("wiki_source.py", PLUG_IN)
    package.put("wiki_source-1.dist-info/METADATA", "Name: wiki-source\nVersion: 1\n")
    points = f"[{registry.ENTRY_POINT_GROUP}]\nwiki = wiki_source:Wiki\nbroken = wiki_source:Missing\n"
    package.put("wiki_source-1.dist-info/entry_points.txt", points)
    monkeypatch.syspath_prepend(package.root)
    configure(home, other={"type": "broken"}, team={"type": "wiki", "space": "ops"})
    assert "cannot be loaded" in synced(store).error
    assert pages(store) == ["Welcome to ops."]
