"""What the server does with lines that no honest client of this release would send."""

import hashlib
import json
import random
from contextlib import suppress

import pytest
from msgspec.structs import replace
from support.hooks import missing
from support.team import learn, new_store, nodes, on_disk

from hardwon.archive import provenance
from hardwon.brief import show as briefs
from hardwon.brief.fold import brief_id
from hardwon.catalog.context import context
from hardwon.errors import Forbidden, HardwonError, NotFound
from hardwon.log.streams import Stream
from hardwon.log.transfer import Diverged, Gap
from hardwon.search.query import query
from hardwon.store.features import Fold
from hardwon.team import hosting
from hardwon.team.rights import Caller, Rights
from hardwon.team.validation import Refused
from hardwon.types.events import SHARED, EventType, new_id, now
from hardwon.upkeep.stats import stats
from hardwon.upkeep.verify import verify

KEY = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
NOTE = {"standing": "decisions", "text": "Prices are stored in cents."}
ALICE = Caller.granted("alice", [Rights(write=("shop", "payroll"))])
BOB = Caller.granted("bob", [Rights(write=("shop", "blog"))])
ADMIN = Caller.granted("bob", [Rights(admin=("shop",))])


class Host:
    """Alice has pushed `shop` and `payroll`. `stream` is Bob's, in `shop`."""

    def __init__(self, folder):
        self.store, laptop = new_store(folder / "server"), new_store(folder / "alice")
        for name in ("shop", "payroll"):
            learn(laptop, name)
            stream = Stream(laptop.writer, laptop.records.projects().find(name), "memory")
            hosting.share(self.store, ALICE, name, [stream.project])
            hosting.accept(self.store, ALICE, stream, b"".join(line for _, line in laptop.log.read(stream)))
        self.alices, self.keys = laptop.writer, {p.name: p.key for p in self.store.records.projects()}
        self.stream = Stream(new_id(), self.keys["shop"], "memory")

    def line(self, **fields):
        event = {"v": 1, "seq": self.store.log.head(self.stream).seq + 1, "type": "note", "id": new_id(), "data": NOTE}
        return sealed(json.dumps(event | fields)[:-1].encode())

    def send(self, caller=BOB, **fields):
        """Returns whether it was withheld."""
        return bool(hosting.accept(self.store, caller, self.stream, self.line(**fields)).withheld)

    def evidence(self, project):
        return self.store.records.event(nodes(self.store, "evidence", project)[0].id)

    def state(self):
        return [(p.name, p.key) for p in self.store.records.projects()], list(self.store.records.nodes())


def sealed(opening):
    return opening + b',"sum":"' + hashlib.sha256(opening).hexdigest()[:16].encode() + b'"}\n'


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


@pytest.fixture(scope="module")
def unchanging(tmp_path_factory):
    return Host(tmp_path_factory.mktemp("host"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"data": NOTE | {"text": f"use {KEY}"}}, r"secret \(github"),
        ({"data": NOTE | {"text": f"use {KEY[:9]}\x1b[0m{KEY[9:]}"}}, "secret"),
        ({"data": NOTE | {KEY: 1}}, "secret"),
        ({"type": "future", "data": {"deep": [{"password": "hunter2-" + "Xk29fq"}]}}, "secret"),
        ({"unknown": KEY}, "secret"),
        ({"about": KEY}, "secret"),
        ({"from": ["a b"]}, "24 hex"),
        ({"type": "erase", "data": {"records": [""]}}, "24 hex"),
        ({"type": "No\ntype"}, "its type"),
        ({"time": "yesterday"}, "its time"),
        ({"time": "2026-02-30T09:00:00.000Z"}, "its time"),
        ({"about": "a\0b"}, "its subject"),
        ({"data": NOTE | {"text": "a\0b"}}, "NUL"),
        ({"data": {"text": 7}}, "does not fit"),
        ({"type": "decision", "data": {}}, "does not fit"),
        ({"type": "future", "data": [1]}, "does not fit"),
        ({"by": "alice"}, "another user's name"),
    ],
)
def test_an_unfit_event_is_refused_by_number_and_not_quoted(unchanging, fields, cause):
    with pytest.raises(Refused, match=f"^Event 1 .*{cause}") as refusal:
        unchanging.send(**fields)
    assert KEY[9:] not in str(refusal.value)
    assert unchanging.stream not in unchanging.store.log.streams()


def test_a_damaged_line_or_a_repeated_field_is_refused(unchanging):
    line = unchanging.line()
    hidden = sealed(
        line[: line.index(b', "data"')] + f', "data": {{"a": "{KEY}"}}, "data": {json.dumps(NOTE)}'.encode()
    )
    for content, cause in [
        (line.replace(b"cents", b"euros"), "checksum"),
        (b"\xff\xfe\n", "no event"),
        (unchanging.line(id="../../etc"), "no event"),
        (hidden, "repeats a field"),
        (unchanging.line(v=2), "newer log format"),
        (line + unchanging.line(seq=3), "not numbered in order"),
    ]:
        with pytest.raises(HardwonError, match=cause):
            hosting.accept(unchanging.store, BOB, unchanging.stream, content)
    assert unchanging.stream not in unchanging.store.log.streams()


def test_an_event_that_a_fold_fails_on_never_enters_the_log(host, monkeypatch):
    fragile = Fold(
        "fragile", (EventType("note", dict),), "project", lambda _, events: [e.data["text"][30] for e in events]
    )
    known = replace(host.store.features(), folds=(*host.store.features().folds, fragile))
    monkeypatch.setattr(host.store, "features", lambda: known)
    content = host.line(data=NOTE | {"text": "long enough " * 3}) + host.line(seq=2)
    with pytest.raises(Refused, match=r"Event 2 .*cannot be indexed"):
        hosting.accept(host.store, BOB, host.stream, content)
    assert host.store.log.head(host.stream).seq == 1


def test_unknown_types_and_fields_are_kept_byte_for_byte_and_once(host):
    line = host.line(type="future", novel={"a": 1})
    assert [hosting.accept(host.store, BOB, host.stream, line).seq for _ in range(2)] == [1, 1]
    assert hosting.read_lines(host.store, ALICE, host.stream, 0) == line
    with pytest.raises(Diverged):
        host.send(seq=1)
    with pytest.raises(Gap):
        host.send(seq=3)


def test_nobody_writes_to_anothers_stream_or_the_servers(unchanging):
    store, line = unchanging.store, unchanging.line()
    for writer in (unchanging.alices, store.writer):
        for kind in ("memory", "archive"):
            with pytest.raises(Forbidden, match="belongs to someone else"):
                hosting.accept(store, ADMIN, Stream(writer, unchanging.keys["shop"], kind), line)
    for key in (unchanging.keys["payroll"], SHARED, new_id()):
        with pytest.raises(NotFound):
            hosting.accept(store, ADMIN, Stream(new_id(), key, "memory"), line)


@pytest.mark.parametrize(("caller", "project"), [(BOB, "shop"), (BOB, "payroll"), (ADMIN, "payroll")])
def test_no_event_replaces_or_erases_what_is_not_the_callers(host, caller, project):
    before, theirs = host.state(), host.evidence(project)
    for record in (theirs.id, *theirs.sources):
        assert host.send(caller, type="erase", data={"records": [record]})
        assert host.send(caller, type="stub", id=record, data={})
        assert host.send(caller, id=record, rev=99)
    assert host.send(caller, id=brief_id(host.keys[project]))
    host.store.rebuild()
    assert host.state() == before


def test_citing_a_record_gives_no_hold_on_it_and_does_not_keep_its_author_from_erasing_it(host):
    theirs = host.evidence("shop")
    assert not host.send(**{"from": theirs.sources})
    assert host.send(type="erase", data={"records": theirs.sources})
    assert (host.evidence("shop"), nodes(host.store, "note")) == (theirs, [])

    assert not host.send(**{"from": theirs.sources})
    host.stream = Stream(host.alices, host.keys["shop"], "memory")
    host.send(ALICE, type="erase", data={"records": [theirs.id, *theirs.sources]})
    assert b"pull request" not in on_disk(host.store)


def test_no_event_renames_or_merges_its_way_into_other_rights(host):
    before, shop, payroll = host.state(), host.keys["shop"], host.keys["payroll"]
    for about, data in [
        (shop, {"name": "payroll"}),
        (shop, {"name": "blog"}),
        (shop, {"into": payroll}),
        (payroll, {"into": shop}),
        (payroll, {"name": "blog"}),
        (payroll, {"remote": "example.org/bob/blog"}),
    ]:
        assert host.send(ADMIN, type="project", about=about, data=data, time="2999-01-01T00:00:00.000Z")
    assert host.send(ADMIN, type="writer", about=host.alices, data={"author": "bob"}, time=now())
    assert host.state() == before

    # A former name is harmless, because it gives no right.
    assert not host.send(type="project", about=shop, data={"name": "blog"}, time="2001-01-01T00:00:00.000Z")
    blogger = Caller.granted("carol", [Rights(admin=("blog",))])
    assert hosting.identity(host.store, blogger).projects == []


def test_taking_in_another_projects_key_needs_admin_on_both(host):
    keys = list(host.keys.values())
    for caller, name, offered in [
        (ADMIN, "shop", keys),
        (ALICE, "shop", keys),
        (BOB, "blog", keys),
        (BOB, "blog", [SHARED]),
    ]:
        with pytest.raises(Forbidden, match="cannot be filed"):
            hosting.share(host.store, caller, name, offered)
    both = Caller.granted("carol", [Rights(admin=("shop", "payroll"))])
    assert sorted(hosting.share(host.store, both, "shop", keys).keys) == sorted(keys)
    assert "zanzibar" in briefs.brief(host.store, "shop").text


def test_a_node_is_forgotten_by_its_author_or_an_admin_only(host):
    rule, case = host.evidence("shop").id, nodes(host.store, "case", "shop")[0].id
    with pytest.raises(Forbidden, match="author or an admin"):
        hosting.forget_node(host.store, BOB, rule)
    assert [node.id for node in hosting.forget_node(host.store, ALICE, rule, dry_run=True)] == [rule]
    assert host.store.records.node(rule)

    hosting.forget_node(host.store, ALICE, rule)
    hosting.forget_node(host.store, ADMIN, case)
    assert (host.store.records.node(rule), host.store.records.node(case)) == (None, None)
    assert b"pull request" not in on_disk(host.store)


ODD_VALUES = ["", " ", "../../x", "\n", "x" * 3000, "9999-99-99T99:99:99Z", SHARED, -1, 2**70, 1e308, [], None]


def variants(value):
    """Copies of an event with one value replaced by an odd one."""
    yield from ODD_VALUES
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        for odd in variants(item):
            changed = value.copy()
            changed[key] = odd
            yield changed


def test_whatever_odd_value_is_let_in_can_be_indexed_and_asked_about(host, tmp_path):
    learn(laptop := new_store(tmp_path / "bob"), module="lxml")
    real = [json.loads(line) for stream in laptop.log.streams() for _, line in laptop.log.read(stream)]
    varied = ("type", "about", "from", "time", "data")
    samples = {event["type"]: {key: event[key] for key in varied if key in event} for event in real}
    odd = [event for type_ in sorted(samples) for event in variants(samples[type_]) if isinstance(event, dict)]
    with host.store.writing():
        for fields in random.Random(0).sample(odd, 250):
            with suppress(HardwonError):
                host.send(**fields)

    assert host.store.log.head(host.stream).seq > 40
    assert verify(host.store).problems == []
    for node in host.store.records.nodes():
        provenance.show(host.store, node.id, around=1)
    assert stats(host.store).chunks
    assert query(host.store, "commit to main").hits
    assert context(host.store, missing("lxml"), exit_code=1).tier
