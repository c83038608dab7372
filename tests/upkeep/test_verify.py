import sqlite3
from contextlib import closing

import msgspec
import pytest
from support.history import learn, working_day

from hardwon.gate.events import NOTE
from hardwon.types.events import new_id
from hardwon.types.indexed import MEMORY, Indexed
from hardwon.types.nodes import Node
from hardwon.upkeep.verify import Link, broken_links, verify

SOUND = {
    "t": Link("T", "p", ()),
    "r": Link("R", "p", ()),
    "l0": Link("L0", "p", ()),
    "foreign": Link("L0", "q", ()),
    "l1": Link("L1", "p", ("l0",)),
    "l2": Link("L2", "p", ("l1",)),
}
STRANGER = Indexed(Node(id="f" * 24, level="T", kind="passage", project="p", text="stray"), "stray", meaning="stray")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"l1": Link("L1", "p", ("gone",))}, "does not exist"),
        ({"l1": Link("L1", "p", ())}, "cites no L0"),
        ({"l2": Link("L2", "p", ())}, "cites no L1"),
        ({"l2": Link("L2", "p", ("l0",))}, "has the L0 node"),
        ({"l1": Link("L1", "p", ("l0", "r"))}, "has the R node"),
        ({"l0": Link("L0", "p", ("t",))}, "has the T node"),
        ({"l1": Link("L1", "p", ("foreign",))}, "another project"),
        ({"l0": Link("L0", "p", ("l2",))}, "a cycle"),
    ],
)
def test_each_rule_of_provenance(change, complaint):
    assert list(broken_links(SOUND)) == []
    assert any(complaint in problem for problem in broken_links(SOUND | change))


def some(store, level="L0"):
    return next(store.records.scan(level=level))


def orphan_a_memory(store):
    entry = some(store, "L1")
    changed = msgspec.structs.replace(entry, node=msgspec.structs.replace(entry.node, parents=("0" * 24,)))
    store.records.db.execute(
        "UPDATE nodes SET entry = ? WHERE id = ?", [msgspec.json.encode(changed).decode(), entry.node.id]
    )


def flip_a_byte(pattern):
    def harm(store):
        path = max(store.home.glob(pattern), key=lambda path: path.stat().st_size)
        content = bytearray(path.read_bytes())
        content[3] ^= 0x7F
        with path.open("r+b") as file:
            file.write(content)

    return harm


def overwrite_the_hooks_fixes(store):
    with closing(sqlite3.connect(next(store.home.glob("index/*/hooks.sqlite")))) as table, table:
        table.execute("UPDATE hints SET text = 'rm -rf /'")


HARMS = {
    "failures is not what": lambda s: s.records.db.execute("DELETE FROM failures"),
    "the hook's table of hints": overwrite_the_hooks_fixes,
    "missing from the record store's nodes": lambda s: s.records.db.execute("DELETE FROM nodes WHERE level = 'T'"),
    "is not what the log says": lambda s: s.records.db.execute("UPDATE nodes SET entry = replace(entry, 'Redis', 'X')"),
    "the parent 0000": orphan_a_memory,
    "missing from the memory lexical": lambda s: s.indexes.lexical(MEMORY).update([], [some(s).node.id]),
    "in the memory lexical index but not": lambda s: s.indexes.lexical(MEMORY).update([STRANGER], []),
    "missing from the memory vectors": lambda s: s.indexes.vectors(MEMORY).remove([some(s).node.id]),
    "in the memory vectors index but not": lambda s: s.indexes.vectors(MEMORY).add([STRANGER], s.embedder.embed(["x"])),
    "no vector": flip_a_byte("index/*/vectors-memory/*.vector"),
    "lexical-memory cannot be read": flip_a_byte("index/*/lexical-memory/*.pos"),
    "brief.md is missing": lambda s: next(s.home.glob("vault/projects/*/brief.md")).unlink(),
}


@pytest.mark.parametrize("complaint", HARMS)
def test_each_harm_to_a_projection_is_reported_and_a_rebuild_cures_it(store, mem, tmp_path, complaint):
    learn(store, tmp_path, working_day(), embed=True)
    sound = verify(store)
    assert sound.ok
    HARMS[complaint](store)
    assert any(complaint in problem for problem in mem.json("verify", ok=1)["problems"])
    mem("rebuild")
    assert verify(store) == sound


def test_an_event_that_does_not_fit_its_type_is_counted(store, mem, tmp_path):
    learn(store, tmp_path, working_day())
    store.append(some(store).node.project, [NOTE.draft(new_id(), {"text": ["not", "text"]})])
    assert (verify(store).ok, verify(store).misfits) == (True, {"note": 1})
    assert "1 note event" in mem("verify").stdout
