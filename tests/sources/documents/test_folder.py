import os

import pytest
from support.sources import Folder, scan

from hardwon.errors import HardwonError

posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and named pipes")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "docs")


def test_patterns_choose_the_files_and_hidden_ones_stay_out(folder, tmp_path):
    for name in ("a.md", "old/b.md", "x/C.MD", "x/main.tf", ".github/d.md", "node_modules/e.md"):
        folder.put(name, "Text")

    def keys(**settings):
        return list(scan(folder.block | settings, tmp_path)[0])

    assert keys() == ["a.md", "old/b.md", "x/C.MD"]
    assert keys(exclude=["old/", "!.github/"]) == [".github/d.md", "a.md", "x/C.MD"]
    assert keys(include=["x/"]) == ["x/C.MD"]
    assert keys(include=["*.tf"]) == ["x/main.tf"]


def test_what_is_left_out_is_named_with_its_reason(folder, tmp_path):
    folder.put("big.md", "x" * 200_000)
    folder.put("photo.png", b"\x89PNG")
    documents, skipped = scan(folder.block | {"max_megabytes": 0.1}, tmp_path)
    assert not documents
    assert skipped["big.md"].reason == "it has 0.2 MB, and max_megabytes is 0.1"
    assert "not in a document format" in skipped["photo.png"].reason


@posix
def test_links_are_read_once_and_never_lead_outside(folder, tmp_path):
    (tmp_path / "private.md").write_text("Private", encoding="utf-8")
    folder.put("a.md", "Text")
    folder.put(".data/mounted.md", "Text")
    links = {"out.md": "../private.md", "up": "..", "loop": ".", "same.md": "a.md", "mounted.md": ".data/mounted.md"}
    for name, target in links.items():
        (folder.root / name).symlink_to(target)
    os.mkfifo(folder.root / "pipe.md")
    documents, skipped = scan(folder.block, tmp_path)
    assert list(documents) == ["a.md", "mounted.md"]
    assert set(skipped) == {"out.md", "up", "loop", "same.md", "pipe.md"}
    assert "leaves" in skipped["out.md"].reason


@pytest.mark.parametrize("source_type", ["folder", "obsidian"])
def test_hardwon_never_reads_its_own_vault(tmp_path, source_type):
    vault = Folder(tmp_path / "home" / "vault", source_type)
    vault.put("brief.md", "Remembered")
    with pytest.raises(HardwonError, match="own home"):
        scan(vault.block, tmp_path)
    documents, skipped = scan(vault.block | {"path": str(tmp_path)}, tmp_path)
    assert not documents
    assert "own home" in skipped["home"].reason


def test_a_subfolder_that_cannot_be_listed_marks_the_listing_as_incomplete(folder, tmp_path, monkeypatch):
    def listdir(path, real=os.listdir):  # Permissions would not stop root, nor work on Windows.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    folder.put("locked/a.md", "Text")
    folder.put("open/b.md", "Text")
    monkeypatch.setattr(os, "listdir", listdir)
    documents, skipped = scan(folder.block, tmp_path)
    assert list(documents) == ["open/b.md"]
    assert (skipped["locked"].failed, skipped["locked"].key) == (True, "")
