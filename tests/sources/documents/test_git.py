import base64
import random

import msgspec
import pytest
from support.sources import Repository, closed_port, pages, scan, serving

from hardwon.errors import HardwonError, Unavailable
from hardwon.sources.manage import add_source
from hardwon.sources.sync import sync
from hardwon.upkeep.forget import forget, plan_forget


@pytest.fixture(params=[False, True], ids=["local", "remote"])
def repository(request, tmp_path):
    return Repository(tmp_path / "repo", remote=request.param)


def test_a_ref_is_read_as_committed(repository, tmp_path):
    repository.put("docs/Größe und Maß.md", "First")
    repository.git("tag", "--annotate", "--message=One", "v1")
    first = repository.git("rev-parse", "HEAD")
    repository.put("docs/Größe und Maß.md", "Second")
    repository.put("CHANGES.md", "Other")
    (repository.root / "docs/Größe und Maß.md").write_text("Not committed", encoding="utf-8")

    def read(ref):
        (page,) = scan(repository.block | {"ref": ref, "include": ["docs/**"]}, tmp_path)[0].values()
        return page.key, page.text, page.commit

    assert read("v1") == read(first) == ("docs/Größe und Maß.md", "First", first)
    assert read("main") == ("docs/Größe und Maß.md", "Second", repository.git("rev-parse", "HEAD"))


def test_a_missing_ref_is_an_error_that_no_retry_cures(repository, tmp_path):
    repository.put("a.md", "Text")
    with pytest.raises(HardwonError, match="no-such-branch") as raised:
        scan(repository.block | {"ref": "no-such-branch"}, tmp_path)
    assert not isinstance(raised.value, Unavailable)


def test_links_submodules_and_lfs_pointers_are_named(repository, tmp_path):
    repository.put("big.pdf", "version https://git-lfs.github.com/spec/v1\n")
    blob, commit = repository.git("rev-parse", "HEAD:big.pdf"), repository.git("rev-parse", "HEAD")
    for entry in (f"120000,{blob},link.md", f"160000,{commit},theme"):
        repository.git("update-index", "--add", "--cacheinfo", entry)
    repository.git("commit", "--message=More")
    documents, skipped = scan(repository.block, tmp_path)
    assert not documents
    assert set(skipped) == {"big.pdf", "link.md", "theme"}


def test_running_inside_a_git_hook_does_not_change_the_repository(repository, tmp_path, monkeypatch):
    repository.put("a.md", "Text")
    other = Repository(tmp_path / "other")
    other.put("b.md", "Other")
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    assert list(scan(repository.block, tmp_path)[0]) == ["a.md"]


@pytest.mark.parametrize(
    "settings",
    [
        {"path": ".", "ref": "--output=x"},
        {"path": ".", "ref": "main:refs/heads/x"},
        {"url": "--upload-pack=x"},
        {"url": "ext::x"},
        {"url": "https://me:" + "pw@127.0.0.1/repo.git"},
    ],
)
def test_text_that_git_would_obey_or_show_is_refused(settings, tmp_path):
    with pytest.raises(msgspec.ValidationError):
        scan({"type": "git", **settings}, tmp_path)


def test_the_token_goes_to_the_server_and_nowhere_else(tmp_path, monkeypatch):
    token, sent = "forge" + "0123456789", []
    monkeypatch.setenv("FORGE_TOKEN", token)

    def answer(path, query, headers):
        sent.append(headers["Authorization"])
        return 302, b"", {"Location": "/elsewhere/info/refs?service=git-upload-pack"}

    with serving(answer) as url, pytest.raises(HardwonError) as raised:
        scan({"type": "git", "url": f"{url}/repo.git", "token_env": "FORGE_TOKEN"}, tmp_path)
    assert sent == ["Basic " + base64.b64encode(f"git:{token}".encode()).decode()]
    assert token not in str(raised.value)
    assert not any(token.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_server_that_is_down_may_be_tried_again(tmp_path):
    with pytest.raises(Unavailable):
        scan({"type": "git", "url": f"http://127.0.0.1:{closed_port()}/repo.git"}, tmp_path)


def test_a_remote_is_fetched_by_its_changes_and_its_clone_does_not_grow(tmp_path, monkeypatch):
    repository, noise = Repository(tmp_path / "repo", remote=True), random.Random(0)
    repository.put("steady.bin", noise.randbytes(300_000))
    for round_ in range(4):
        repository.put("changing.bin", noise.randbytes(100_000))
        monkeypatch.setenv("GIT_TRACE_PACKFILE", str(received := tmp_path / f"received-{round_}"))
        scan(repository.block, tmp_path)
        assert (received.stat().st_size > 300_000) == (round_ == 0)
    assert sum(file.stat().st_size for file in (tmp_path / "cache").rglob("*") if file.is_file()) < 500_000


def test_a_remote_with_sha_256_is_read(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DEFAULT_HASH", "sha256")
        (repository := Repository(tmp_path / "repo", remote=True)).put("a.md", "Text")
    assert [len(scan(repository.block, tmp_path)[0]["a.md"].commit) for _ in range(2)] == [64, 64]


def test_no_clone_is_kept_of_a_repository_that_has_a_forgotten_page(store, tmp_path):
    repository = Repository(tmp_path / "repo", remote=True)
    repository.put("a.md", "Feed the quokka.")
    repository.put("b.md", "Brush the wombat.")
    add_source(store, "docs", repository.block, embed=False)
    assert list(store.home.rglob("clone.git"))
    forget(store, plan_forget(store, match="quokka"))
    sync(store, embed=False)
    assert set(pages(store)) == {"Brush the wombat."} and not list(store.home.rglob("clone.git"))
