"""An erasure in the embedded store rewrites only what held the text, and still leaves no trace."""

import random
import re
from contextlib import closing

import numpy as np
import tantivy
from support.history import RULE, learn, on_disk, said, working_day
from support.storage import entry

from hardwon.store.sqlite import SQLite
from hardwon.upkeep.verify import verify


def test_no_copy_of_a_deleted_row_stays_in_the_file(tmp_path):
    SQLite.create(path := tmp_path / "records.db")
    chance, live = random.Random(1), set()
    with closing(SQLite(path)) as db:
        db.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT)")
        for _ in range(12):
            added, deleted = set(chance.sample(range(20_000), 600)) - live, chance.sample(sorted(live), len(live) // 2)
            with db.transaction():
                db.execute_many(
                    "INSERT INTO notes VALUES (?, ?)", [(n, f"<{n}>" * chance.randint(1, 90)) for n in added]
                )
                db.execute_many("DELETE FROM notes WHERE id = ?", [[n] for n in deleted])
            live = (live | added).difference(deleted)
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        def stored():
            return {int(n) for n in re.findall(rb"<(\d+)><\1>", path.read_bytes())}

        assert stored() - live, "secure_delete alone leaves copies"
        assert db.scrub()
        assert stored() <= live
        db.check()
        assert {n for (n,) in db.execute("SELECT id FROM notes")} == live


def test_forgetting_a_note_keeps_the_generation_and_the_other_segments(store, mem, tmp_path):
    learn(store, tmp_path, working_day(), said("other", "Is zanzibarpier open?"), embed=True)
    folder = store.home / "index" / store.indexes.generation
    text = "The acquisition is called zanzibarquux."
    note, vector = mem.json("remember", text, "-p", "shop"), store.embedder.embed([text])[0].tobytes()
    untouched = {path: path.stat().st_ino for path in store.home.glob("log/*/*/archive/*")}
    (vectors,) = folder.glob("vectors-memory/*.vector")
    assert vector in vectors.read_bytes()
    mem("forget", note["id"], "--yes")
    assert store.backend.current() == folder.name
    assert {path: path.stat().st_ino for path in untouched} == untouched
    assert on_disk(store.home, "zanzibarquux") == []
    assert not tantivy.Index.open(str(folder / "lexical-memory")).searcher().doc_freq("words", "zanzibarquux")
    assert (np.fromfile(vectors, "<f4").reshape(-1, 384) @ np.frombuffer(vector, "<f4")).max() < 0.9
    assert RULE in mem("brief", "-p", "shop").stdout
    assert (verify(store).problems, verify(store).pending) == ([], {"lexical": 0, "vectors": 0})


def test_removed_entries_leave_a_large_lexical_index_with_their_segment_alone(store):
    index = store.indexes.lexical("memory")
    old, new = [entry(n, f"old {n}") for n in range(50)], [entry("a", "zanzibarquux"), entry("b", "neighbour")]
    index.update(old, [])
    index.update(new, [])
    index.update([], [new[0].node.id])
    moved = []
    index.scrub(lambda ids: moved.extend(ids) or {each.node.id: each for each in [*old, *new] if each.node.id in ids})
    assert moved == [new[1].node.id]
    assert index.frequencies(["zanzibarquux", "neighbour", "old"]) == (51, [0, 1, 50])
