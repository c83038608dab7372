import os
import shutil

import pytest
from support.history import DECISION, RULE, files, learn, on_disk, said, texts, working_day

from hardwon.errors import LogError
from hardwon.gate.notes import remember
from hardwon.ids import stable_id
from hardwon.ingest.run import ingest
from hardwon.log import lines
from hardwon.log.streams import Stream
from hardwon.types.events import Draft
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.merge import merge, repair
from hardwon.upkeep.verify import verify


@pytest.fixture
def pair(open_store, tmp_path):
    laptop, desktop = open_store(tmp_path / "laptop"), open_store(tmp_path / "desktop")
    learn(laptop, tmp_path / "a", working_day(), said("own", "Always name the release branch after quokka."))
    learn(desktop, tmp_path / "b", working_day(), said("other", "Always sign the release tag with wombat."))
    return laptop, desktop


def memory_segment(store):
    return next(store.home.glob("log/*/*/memory/*.jsonl"))


def backup(store, folder):
    return shutil.copytree(store.home / "log", folder / "log").parent


def test_both_orders_agree_with_no_duplicates(pair, tmp_path):
    laptop, desktop = pair
    old_laptop = backup(laptop, tmp_path / "backup")
    merge(laptop, desktop.home)
    merge(desktop, old_laptop)
    assert verify(laptop).digest == verify(desktop).digest
    assert files(laptop.home / "vault") == files(desktop.home / "vault")
    assert texts(laptop).count(RULE) == 1
    assert on_disk(laptop.home / "vault", "wombat")
    assert merge(laptop, desktop.home).events == 0


def test_an_erasure_beats_an_old_copy_and_travels(pair, tmp_path):
    laptop, desktop = pair
    old_laptop = backup(laptop, tmp_path / "backup")
    forget(laptop, plan_forget(laptop, match="Redis"))
    merge(laptop, old_laptop)
    merge(laptop, desktop.home)
    assert on_disk(laptop.home, "Redis") == []
    assert merge(desktop, laptop.home).erased_records
    assert on_disk(desktop.home, "Redis") == []
    assert verify(desktop).digest == verify(laptop).digest


def test_copies_of_one_stream_that_went_different_ways_lose_nothing(pair, tmp_path):
    laptop, _ = pair
    size = memory_segment(laptop).stat().st_size
    remember(laptop, "The first note.", project="shop")
    saved = backup(laptop, tmp_path / "backup")
    os.truncate(memory_segment(laptop), size)
    remember(laptop, "The second note.", project="shop")
    assert "The first note." not in texts(laptop)
    assert [merge(laptop, saved).events for _ in range(2)] == [1, 0]
    assert {"The first note.", "The second note."} <= set(texts(laptop))


def test_unknown_types_and_fields_are_kept_and_passed_on(pair):
    laptop, desktop = pair
    stream = Stream("c" * 24, "d" * 24, "memory")
    line = lines.renumber(b'{"v":1,"seq":1,"type":"hologram","id":"%b","shiny":true,"sum":""}' % (b"e" * 24), 1)
    laptop.log.append_lines(stream, 1, [line])
    laptop.log.append(stream, [Draft("note", stable_id("odd"), {"text": ["not", "text"]})])
    merge(desktop, laptop.home)
    assert next(desktop.log.read(stream))[1] == line
    assert verify(desktop).ok


def test_a_newer_envelope_is_refused_untouched(pair, mem, monkeypatch, tmp_path):
    laptop, desktop = pair
    with memory_segment(laptop).open("ab") as file:
        file.write(b'{"v":2,"entirely":"different"}\n')
    before = files(laptop.home / "log"), files(desktop.home / "log")
    with pytest.raises(LogError, match="newer hardwon"):
        merge(desktop, laptop.home)
    monkeypatch.setenv("MEM_HOME", str(laptop.home))
    for command in (["ingest", tmp_path / "b"], ["rebuild"], ["repair"], ["verify"], ["export"], ["remember", "x"]):
        assert "Upgrade hardwon" in mem(*command, ok=1).stderr
    assert before == (files(laptop.home / "log"), files(desktop.home / "log"))


@pytest.mark.parametrize("cure", ["backup", "transcripts"])
def test_after_a_repair_what_was_lost_can_be_had_again(pair, tmp_path, cure):
    laptop, _ = pair
    saved, sound = backup(laptop, tmp_path / "backup"), verify(laptop).digest
    segment = memory_segment(laptop)
    segment.write_bytes(segment.read_bytes().replace(b"drop Redis", b"drop Rodis"))
    verdict = verify(laptop)
    assert not verdict.ok
    assert f"{segment} line" in verdict.problems[0]
    assert repair(laptop).lost == 1
    assert DECISION not in texts(laptop)
    assert RULE in texts(laptop)
    merge(laptop, saved) if cure == "backup" else ingest(laptop, [tmp_path / "a"], again=True, embed=False)
    assert verify(laptop).digest == sound
    forget(laptop, plan_forget(laptop, match="Redis"))
    assert on_disk(laptop.home, "Rodis") == []


def test_a_folder_that_is_no_store_is_refused(mem, tmp_path):
    assert "holds no hardwon log" in mem("merge", tmp_path, ok=1).stderr


def test_a_stub_beats_its_original_even_without_its_erase_event(pair):
    laptop, desktop = pair
    merge(desktop, laptop.home)
    forget(desktop, plan_forget(desktop, match="quokka"))
    (erasing,) = desktop.home.glob(f"log/{desktop.writer}/*/memory/*.jsonl")
    erasing.write_bytes(b"".join(erasing.read_bytes().splitlines(keepends=True)[:-1]))
    merge(laptop, desktop.home)
    assert on_disk(laptop.home, "quokka") == []


def test_a_log_that_lost_events_says_so_and_one_that_is_gone_keeps_its_index(store, mem, tmp_path):
    learn(store, tmp_path / "in", working_day())
    saved = backup(store, tmp_path / "backup")
    os.truncate(memory_segment(store), memory_segment(store).stat().st_size - 10)
    assert "has lost events" in mem("verify", ok=1).stdout
    assert "has lost events" in mem("stats").stderr
    shutil.rmtree(store.home / "log")
    assert DECISION in mem("export").stdout
    assert "is gone or empty" in mem("remember", "x", "-p", "shop", ok=1).stderr
    mem("merge", saved, "--no-embed")
    assert mem.json("verify")["ok"]
