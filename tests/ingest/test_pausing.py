import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from support.history import RULE, learn, on_disk, said

from hardwon.ingest import pausing
from hardwon.types.events import now, stamp
from hardwon.upkeep.merge import merge

WORD = "zanzibarquux"


@pytest.mark.parametrize("kept_as", ["log", "still paused", "release 0.1"])
def test_pauses_move_with_a_merge(store, open_store, tmp_path, kept_as):
    old = open_store(tmp_path / "old")
    learn(old, tmp_path / "in", said("earlier", RULE))
    pausing.pause(old)
    talk = said("talk", "Always sign the release tag.").user(f"Never mention {WORD}.", timestamp=(moment := now()))
    if kept_as == "log":
        pausing.resume(old)
    elif kept_as == "release 0.1":
        (old.home / "paused").unlink()
        (old.home / "pauses.json").write_text(json.dumps([[moment, moment]]))
    merge(store, old.home / "log" if kept_as == "log" else old.home)
    learn(store, tmp_path / "in", talk)
    assert on_disk(store.home, "release tag")
    assert on_disk(store.home, WORD) == []


def test_a_pause_holds_by_both_clocks_when_one_is_set_back(store, tmp_path):
    def at(minutes):
        return stamp(datetime.now(UTC) + timedelta(minutes=minutes))

    store.make_home()
    seconds = min(time.monotonic(), 600)
    (store.home / "paused").write_text(f"{at(120)} {time.monotonic() - seconds}")
    talk = said("talk", RULE).user(f"Before {WORD}.", timestamp=at(120.1)).user(f"After {WORD}.", timestamp=at(-0.1))
    pausing.resume(store)
    learn(store, tmp_path, talk.user("Always sign the release tag.", timestamp=at(1)))
    assert on_disk(store.home, "release tag")
    assert on_disk(store.home, WORD) == []
