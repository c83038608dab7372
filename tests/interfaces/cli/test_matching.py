import subprocess
import sys

import pytest
from support.catalog import PLAYBOOKS, SKILLS, write


@pytest.fixture
def folder(mem, tmp_path):
    folder = write(tmp_path / "my infra", PLAYBOOKS | SKILLS | {"bad.yml": "- hosts: all\n  tasks: [\n"})
    added = mem("catalog", "add", "infra", folder)
    assert "15 added, 1 failed" in added.stdout and "bad.yml: line 3" in added.stderr
    return folder


def test_a_catalog_is_listed_matched_and_removed(mem, folder):
    assert str(folder) in mem("catalog", "list").stdout
    assert "deploy ledger staging" in mem("catalog", "list", "infra").stdout
    assert mem("match", "back up zulip").stdout.splitlines() == [
        str(folder / "zulip" / "backup.yml"),
        "exact, confidence 1.00; needs archive_file",
    ]
    assert mem.lines("export") == []
    mem("catalog", "remove", "infra")
    assert "mem catalog add" in mem.json("match", "back up zulip")["suggestion"]


def test_a_batch_answers_in_step(mem, folder):
    requests = '{"text": "deploy squid"}\n{"text": " "}\n{"text": "remove squid"}\n'
    named, empty, unnamed = mem.lines("match", "--batch", stdin=requests, ok=1)
    assert (named["method"], named["path"]) == ("exact", str(folder / "squid.yml")) and "empty" in empty["error"]
    assert (unnamed["path"], len(unnamed["alternatives"])) == (None, 3)


def test_confirm_and_reject_teach_it(mem, folder, monkeypatch):
    monkeypatch.chdir(folder)
    mem("match", "deploy the ledger", "--confirm", "./envs/stage/ledger.yml")
    assert mem.json("match", "deploy the ledger")["path"] == str(folder / "envs" / "stage" / "ledger.yml")
    assert mem.json("match", "deploy squid", "--reject", "squid.yml")["path"] is None


def test_the_threshold_is_read_from_the_config(mem, folder, home):
    config = (home / "config.yaml").read_text(encoding="utf-8")
    (home / "config.yaml").write_text(config + "match: {threshold: 0.2}\n", encoding="utf-8")
    assert mem.json("match", "set up a proxy")["path"] == str(folder / "squid.yml")
    (home / "config.yaml").write_text(config + "match: {threshold: 85}\n", encoding="utf-8")
    assert "match.threshold" in mem("match", "set up a proxy", ok=1).stderr


def test_a_model_that_does_not_load_is_an_error(mem, folder, home):
    with (home / "config.yaml").open("a", encoding="utf-8") as config:
        config.write("embedder: {folder: nowhere}\n")
    assert mem.json("match", "deploy squid")["method"] == "exact"
    assert "nowhere" in mem("match", "set up a proxy", ok=1).stderr


def test_an_exact_match_imports_neither_the_model_nor_numpy(folder):
    script = "import sys; from hardwon.interfaces.cli import run; run(['match', 'deploy squid']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True).stdout
    assert "exact," in printed and {"onnxruntime", "numpy"}.isdisjoint(printed.split())


def test_skills_are_matched_drafted_and_accepted(mem, folder):
    assert "required by charts" in mem("skill", "match", "draw a bar chart", "-k", 1).stdout
    mem("remember", "To publish the docs, run `mkdocs gh-deploy`.", "-p", "shop", "--standing", "procedures")
    assert (
        "mem skill accept docs" in mem("skill", "draft", "-p", "shop", "--from", "procedures", "--name", "docs").stderr
    )
    assert 'did you mean "docs"' in mem("skill", "accept", "doc", ok=1).stderr
    assert mem.json("skill", "accept", "docs", "--to", folder)["catalog"] == "infra"
    [reply] = mem.lines("skill", "match", "--batch", stdin='{"text": "run mkdocs gh-deploy in shop"}\n')
    assert reply["skills"][0]["path"] == str(folder / "docs" / "SKILL.md")
