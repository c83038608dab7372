"""From labels to an adopted gate, through the command line."""

import json
import re
import shutil

import msgspec
import pytest
from support.model_server import NO, chunk_of, configure, model_server, quoting
from support.transcripts import ClaudeCode

from hardwon.config import Config
from hardwon.gate.features import read_chunk
from hardwon.gate.weights import load_weights
from hardwon.models.chat import Llm
from hardwon.training.events import LABEL

ZEBRA = r"Zebra [^.]*\."
"""Evidence in these histories. The shipped weights do not keep it."""


@pytest.fixture
def server(mem, home, tmp_path):
    """Its store has two projects, each with 12 chunks of evidence and 12 of chatter."""
    for project in ("shop", "blog"):
        talk = ClaudeCode(project, cwd=f"/home/dev/{project}")
        for n in range(12):
            talk.agent(f"Zebra {project} number {n} is striped.").user(f"Fix {project} {n}.")
        talk.write(tmp_path / "history")
    with model_server(quoting(ZEBRA)) as server:
        configure(home, server)
        mem("ingest", tmp_path / "history")
        shutil.rmtree(tmp_path / "history")  # The log alone must do.
        yield server


@pytest.fixture
def fill(mem, server, tmp_path):
    """Labels every chunk through a sheet."""

    def fill(*who, pattern=ZEBRA):
        lines = mem.lines("label", "--sheet", "-n", 100, *who)
        for line in lines:
            line["evidence"] = [{"standing": "decisions", "quote": q} for q in re.findall(pattern, line["text"])]
        (tmp_path / "sheet").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
        return mem("label", "--file", tmp_path / "sheet", *who).stdout

    return fill


def labels(store):
    return [json.loads(msgspec.json.encode(event.data)) for event in store.records.events(LABEL)]


def test_a_person_labels_at_the_keyboard_and_can_slip_skip_and_leave(mem, store, server):
    done = mem("label", "--person", "ada", stdin="d 7\nwhat\nd 1; root 1\ns\nn\n")
    assert done.stdout == "Saved 2 labels by the person ada.\n"
    assert done.stderr.count("Type a query") == 3
    first, second = labels(store)
    assert first["labeller"] == {"name": "ada", "kind": "person"}
    assert ([mark["standing"] for mark in first["marks"]], second["marks"]) == (["decisions", "root-causes"], [])
    assert len(mem.lines("label", "--sheet", "-n", 100, "--person", "ada")) == 46


def test_a_model_labels_the_same_sample_as_the_person_and_is_trusted_if_it_agrees(mem, store, server, fill):
    assert fill("--person", "ada") == "Saved 48 labels by the person ada.\n"
    assert "tokens about" in mem("label", "--model", "tiny", ok=1).stderr and server.requests == []
    mem("label", "--model", "tiny", "-n", 20, "--yes")
    assert labels(store)[-1]["labeller"] == {"name": "tiny", "kind": "model"}
    result = mem.json("label", "calibrate", "tiny")
    assert (result["chunks"], result["kappa"]["value"]) == (20, 1) and result["kappa"]["low"] < 0.8
    assert "Trusted" in mem("label", "calibrate", "tiny").stdout


def test_nonsense_is_no_label(mem, store, server):
    server.answer = lambda _: "nonsense"
    assert "without a label: 2" in mem("label", "--model", "tiny", "-n", 2, "--yes").stderr
    assert labels(store) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"chunk": "f" * 24}, "no chunk"),
        ({"evidence": [{"standing": "decision", "quote": "x"}]}, 'did you mean "decisions"'),
        ({"evidence": [{"standing": "decisions", "quote": "words that nobody said"}]}, "does not occur"),
        ({"evidence": "yes"}, "evidence"),
    ],
)
def test_one_bad_line_refuses_the_sheet(mem, store, server, tmp_path, change, cause):
    good, bad = (line | {"evidence": []} for line in mem.lines("label", "--sheet", "-n", 2))
    (tmp_path / "sheet").write_text(f"{json.dumps(good)}\n{json.dumps(bad | change)}\n", encoding="utf-8")
    error = mem("label", "--file", tmp_path / "sheet", "--person", "ada", ok=1).stderr
    assert "line 2" in error and cause in error and labels(store) == []


def test_the_export_refuses_a_model_that_is_unchecked_or_wrong_unless_forced(mem, fill, tmp_path):
    export = ("train", "export", tmp_path / "corpus", "--hold-out", "blog")
    assert "no labels yet" in mem(*export, ok=1).stderr
    fill("--model", "sloppy", pattern=r"Zebra \w+ number 1.*")
    assert "shares 0 chunks" in mem(*export, ok=1).stderr
    fill("--person", "ada")
    assert "kappa is 0.25, below 0.60" in mem(*export, ok=1).stderr
    assert not (tmp_path / "corpus").exists()
    mem(*export, "--labeller", "ada")
    assert "although its kappa" in mem(*export, "--force").stderr


def test_the_corpus_holds_nothing_of_the_held_out_project_and_a_person_outranks_a_model(mem, fill, tmp_path):
    fill("--person", "ada")
    fill("--model", "blind", pattern="nothing")
    done = mem.json("train", "export", tmp_path / "corpus", "--hold-out", "blog", "--force")
    train, test = ((tmp_path / "corpus" / f"{name}.jsonl").read_text(encoding="utf-8") for name in ("train", "test"))
    assert "<quote>Zebra shop number 3 is striped.</quote>" in train and "blog" not in train and "shop" not in test
    assert (done["train"], done["test"]) == (train.count("\n"), test.count("\n"))


def test_forgetting_takes_the_label_too(mem, store, fill):
    fill("--person", "ada")
    mem("forget", "--match", "Zebra shop number 3", "--yes")
    assert len(labels(store)) == 47


def test_a_refit_learns_from_the_training_part_only(mem, fill, tmp_path):
    fill("--person", "ada")
    done = mem.json("train", "gate", tmp_path / "weights.json", "--hold-out", "blog")
    assert (done["train"], done["test"]) == (24, 24)
    chunk = chunk_of("Zebra blog number 1 is striped.")
    [reading] = read_chunk(chunk)
    assert load_weights(tmp_path / "weights.json").margin(reading.features) > load_weights().margin(reading.features)


def test_a_gate_that_wins_is_adopted(mem, home, fill):
    fill("--person", "ada")
    current, challenger = mem.json("gate", "eval", "llm:adapter", "--hold-out", "blog", "--adopt")["gates"]
    assert (current["gate"], current["facts_kept"]) == ("default", 0)
    assert (challenger["facts_kept"], challenger["chatter_kept"], challenger["update_rate"]) == (12, 0, 0.5)
    assert (challenger["usage"]["calls"], challenger["wins"]) == (96, True)
    llm = Config(home).section("llm", Llm)
    assert (llm.model, llm.gate) == ("adapter", True)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (lambda _: NO, "no clear win: better on 0 chunks"),
        (quoting(r"Zebra \w+ number [23] .*"), "no clear win: better on 2 chunks"),
        (quoting(r"(?:Zebra|Fix) .*"), "no clear win: better on 12 chunks and worse on 12"),
        (lambda prompt: "nonsense" if "recurring" in prompt else quoting(ZEBRA)(prompt), "under 95%"),
    ],
)
def test_any_other_is_not(mem, home, server, fill, answer, verdict):
    fill("--person", "ada")
    server.answer, before = answer, (home / "config.yaml").read_bytes()
    assert verdict in mem("gate", "eval", "llm:adapter", "--hold-out", "blog", "--adopt").stdout
    assert (home / "config.yaml").read_bytes() == before


def test_a_slip_in_a_gates_name_is_found_before_any_call(mem, server, fill):
    fill("--person", "ada")
    assert "is no gate" in mem("gate", "eval", "llm:tiny", "wieghts.json", "--hold-out", "blog", ok=1).stderr
    assert server.requests == []
