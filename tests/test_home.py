import os
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from hardwon import home, retry


@pytest.mark.parametrize(("refusals", "kept"), [(3, b"new"), (99, b"old")])
def test_on_windows_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch, refusals, kept):
    """A stand-in for Windows, which refuses to replace an open file."""
    (file := tmp_path / "hooks.db").write_bytes(b"old")
    waits, replace = [], os.replace

    def refusing(new, path):
        if len(waits) < refusals:
            raise PermissionError(13, "Access is denied")
        replace(new, path)

    monkeypatch.setattr(home, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(retry.time, "sleep", waits.append)
    monkeypatch.setattr(os, "replace", refusing)
    with pytest.raises(PermissionError) if kept == b"old" else nullcontext():
        home.write_atomically(file, b"new")
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (kept, [file])
