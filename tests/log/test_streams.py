import errno
import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.errors import LogError
from hardwon.ids import stable_id
from hardwon.log import lines, streams
from hardwon.log.erasure import erased_records, stub_out
from hardwon.log.repair import damage, repair
from hardwon.log.streams import Log, Stream
from hardwon.log.transfer import Diverged, Gap, receive
from hardwon.types.events import Draft

STREAM = Stream("a" * 24, "b" * 24, "memory")


def drafts(*numbers):
    return [Draft("note", stable_id(n), {"text": f"note {n}"}) for n in numbers]


def written(folder, count=10):
    log = Log(folder)
    for n in range(count):
        log.append(STREAM, drafts(n))
    return log


def ids(log, after=0):
    return [event.id for event, _ in log.read(STREAM, after)]


@pytest.fixture
def small_segments(monkeypatch):
    monkeypatch.setattr(streams, "SEGMENT_BYTES", 300)


def test_a_line_is_what_the_format_page_says():
    line = lines.encode(Draft("note", "0123456789abcdef01234567", {"text": "é"}, time="2026-03-02T09:00:00.000Z"), 7)
    assert line.decode() == (
        '{"v":1,"seq":7,"type":"note","id":"0123456789abcdef01234567","time":"2026-03-02T09:00:00.000Z",'
        '"data":{"text":"é"},"sum":"f5c60e73d6e4db5e"}\n'
    )


@given(st.dictionaries(st.text(), st.one_of(st.text(), st.integers(-9, 9), st.none()), max_size=4), st.text())
def test_any_data_comes_back_from_one_line(data, about):
    line = lines.encode(Draft("thing", stable_id(1), data, about), 1)
    event = lines.decode(line)
    assert line.count(b"\n") == 1
    assert (json.loads(bytes(event.data)), event.about) == (data, about)


@given(st.data())
def test_any_changed_byte_is_noticed(data):
    line = bytearray(lines.encode(drafts(1)[0], 1))
    line[data.draw(st.integers(0, len(line) - 2))] ^= data.draw(st.integers(1, 255))
    with pytest.raises((ValueError, lines.NewerEnvelope)):
        lines.decode(bytes(line))


def test_reading_goes_on_from_any_event_across_segments(tmp_path, small_segments):
    log = written(tmp_path)
    assert len(log.segments(STREAM)) > 2
    for after in range(11):
        assert ids(log, after) == [stable_id(n) for n in range(after, 10)]


def test_a_cut_at_any_byte_keeps_the_whole_events_and_can_be_appended_to(tmp_path):
    log = written(tmp_path, 3)
    (segment,) = log.segments(STREAM)
    content = segment.read_bytes()
    for cut in range(len(content)):
        segment.write_bytes(content[:cut])
        whole = content[: cut + 1].count(b"\n")
        assert log.head(STREAM).seq == whole
        log.append(STREAM, drafts(99))
        assert ids(log) == [stable_id(n) for n in [*range(whole), 99]]


def test_line_ends_that_git_converted_do_no_harm(tmp_path):
    log = written(tmp_path, 3)
    (segment,) = log.segments(STREAM)
    segment.write_bytes(segment.read_bytes().replace(b"\n", b"\r\n"))
    log.append(STREAM, drafts(3))
    assert ids(log) == [stable_id(n) for n in range(4)]


def test_a_full_disk_leaves_no_part_of_the_commit(tmp_path, monkeypatch):
    log = written(tmp_path, 2)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        log.append(STREAM, drafts(2, 3))
    assert ids(log) == [stable_id(0), stable_id(1)]


def test_damage_in_the_middle_is_named_and_repair_keeps_the_rest(tmp_path):
    log = written(tmp_path / "log", 5)
    (segment,) = log.segments(STREAM)
    segment.write_bytes(segment.read_bytes().replace(b"note 2", b"nope 2"))
    with pytest.raises(LogError, match=rf"{segment.name} line 3 is damaged.*mem repair"):
        ids(log)
    assert repair(log, STREAM, tmp_path / "damaged") == 1
    assert [event.type for event, _ in log.read(STREAM)] == ["note", "note", "lost", "note", "note"]
    assert b"nope 2" in next((tmp_path / "damaged").iterdir()).read_bytes()


@pytest.mark.parametrize(
    ("harm", "lost"),
    [
        (lambda segments: segments[1].unlink(), 3),
        (lambda segments: segments[0].unlink(), 3),
        (lambda segments: segments[0].write_bytes(segments[0].read_bytes().replace(b"\n", b"#", 1)), 0),
        (lambda segments: segments[-1].write_bytes(segments[-1].read_bytes().replace(b"note 9", b"nope 9")), 1),
        (lambda segments: os.truncate(segments[0], 150), 2),
    ],
)
def test_repair_mends_every_kind_of_damage(tmp_path, small_segments, harm, lost):
    log = written(tmp_path / "log")
    harm(log.segments(STREAM))
    assert damage(log, STREAM)
    assert repair(log, STREAM, tmp_path / "damaged") == lost
    assert log.head(STREAM).seq == 10
    assert sum(event.type == "note" for event, _ in log.read(STREAM)) == 10 - lost


def test_erasure_follows_derivation_and_keeps_the_numbers(tmp_path, small_segments):
    log = written(tmp_path, 6)
    grandchild = Draft("note", stable_id("gc"), {"text": "note 1 again"}, sources=(stable_id("c"),))
    log.append(STREAM, [grandchild, Draft("note", stable_id("c"), {"text": "note 1"}, sources=(stable_id(1),))])
    with log.segments(STREAM)[-1].open("ab") as file:
        file.write(b'{"v":1,"seq":9,"data":{"text":"note 1')
    assert stub_out(log, {stable_id(1)}) == 3
    assert [event.seq for event, _ in log.read(STREAM) if event.type == "stub"] == [2, 7, 8]
    assert erased_records(log) == {stable_id(1), stable_id("c"), stable_id("gc")}
    assert not any(b"note 1" in segment.read_bytes() for segment in log.segments(STREAM))


def test_receiving_is_idempotent_and_refuses_gaps_and_forks(tmp_path):
    sent = [line for _, line in written(tmp_path / "a", 4).read(STREAM)]
    log = Log(tmp_path / "b")
    with pytest.raises(Gap):
        receive(log, STREAM, sent[1:], set())
    assert [receive(log, STREAM, part, {stable_id(2)}) for part in (sent[:2], sent[1:], sent)] == [2, 2, 0]
    assert [event.type for event, _ in log.read(STREAM)] == ["note", "note", "stub", "note"]
    with pytest.raises(Diverged):
        receive(log, STREAM, [lines.encode(drafts(50)[0], 4)], set())


def test_renumbering_keeps_unknown_fields():
    line = lines.renumber(b'{"v":1,"seq":1,"type":"x","id":"%b","future":[1.50],"sum":""}' % (b"e" * 24), 9)
    assert lines.decode(line).seq == 9
    assert b'"future":[1.50]' in line
