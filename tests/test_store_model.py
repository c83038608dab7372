"""Whatever two machines do, in whatever order, each store equals a rebuild from its own log."""

import random
import shutil

import pytest
from support.history import files, on_disk, said, working_day
from support.transcripts import ClaudeCode, Codex, Pi

WORDS = ["quokka", "wombat", "numbat", "dunnart"]


class Machine:
    def __init__(self, folder, mem, monkeypatch):
        self.home, self.inbox, self.docs = folder / "home", folder / "in", folder / "docs"
        self._mem, self._monkeypatch = mem, monkeypatch
        for made in (self.home, self.inbox, self.docs):
            made.mkdir(parents=True)
        (self.home / "config.yaml").write_text("embedder: {type: none}\n")

    @property
    def mem(self):
        self._monkeypatch.setenv("MEM_HOME", str(self.home))
        return self._mem

    def state(self):
        verdict = self.mem.json("verify")
        hits = [self.mem.json("query", word, "--level", "all", "--floor", 0)["hits"] for word in WORDS]
        return verdict["digest"], files(self.home / "vault"), hits


def step(chance, machine, other):
    word, project = chance.choice(WORDS), chance.choice(["shop", "blog"])
    match chance.choice(["ingest", "ingest", "grow", "remember", "forget", "sync", "merge"]):
        case "ingest":
            month = chance.randint(1, 3)
            said(f"{word}{month}", f"From now on always deploy with {word}, never by hand.", month).write(machine.inbox)
            machine.mem("ingest", machine.inbox, "--project", project)
        case "grow":
            day = working_day(chance.choice([ClaudeCode, Codex, Pi]))
            content = day.content()
            (machine.inbox / f"{day.id}.jsonl").write_bytes(content[: chance.randint(len(content) // 2, len(content))])
            machine.mem("ingest", machine.inbox, "--project", project)
        case "remember":
            machine.mem("remember", f"The {word} service restarts at night.", "--project", project)
        case "forget":
            machine.mem("forget", "--match", word, "--yes")
            assert on_disk(machine.home, word) == []
        case "sync":
            page = machine.docs / f"{chance.randint(1, 2)}.md"
            page.unlink() if page.exists() and chance.random() < 0.4 else page.write_text(
                f"# Care\n\nFeed the {word}.\n"
            )
            machine.mem("source", "sync", ok=None)
        case "merge":
            machine.mem("merge", other.home)


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_equals_a_rebuild(seed, tmp_path, mem, monkeypatch):
    chance = random.Random(seed)
    machines = [Machine(tmp_path / name, mem, monkeypatch) for name in ("laptop", "desktop")]
    for machine in machines:
        (machine.docs / "0.md").write_text("# Start\n\nRead this first.\n")
        machine.mem("ref", "add", "docs", machine.docs)
    for _ in range(24):
        step(chance, *chance.sample(machines, 2))
    for machine in machines:
        rebuilt = Machine(machine.home.parent / "rebuilt", mem, monkeypatch)
        shutil.copytree(machine.home / "log", rebuilt.home / "log")
        assert rebuilt.state() == machine.state()
    laptop, desktop = machines
    laptop.mem("merge", desktop.home)
    desktop.mem("merge", laptop.home)
    assert laptop.state() == desktop.state()
