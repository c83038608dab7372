import json
import subprocess
import sys

import pytest
from support.transcripts import ClaudeCode

DENIED = "bash: ./run.sh: Permission denied"
DRAIN = """# kubectl drain

Drain a node in preparation for maintenance. If there are DaemonSet-managed pods, drain will not proceed without
--ignore-daemonsets, and it will not delete any of them.
"""
LOGS = "# kubectl logs\n\nPrint the logs for a container in a pod. If the pod has several, name one with -c.\n"


@pytest.fixture
def learnt(mem, tmp_path):
    for name in ("first", "second"):
        talk = ClaudeCode(name).shell("./run.sh", DENIED, 126).shell("chmod +x run.sh").shell("./run.sh", "done")
        talk.write(tmp_path / "talks")
    mem("ingest", tmp_path / "talks", "--project", "shop", "--no-embed")


def test_piped_output_gets_its_fix_and_the_id_takes_feedback(mem, learnt):
    shown = mem("context", stdin=DENIED).stdout
    assert "$ chmod +x run.sh" in shown
    assert "worked twice" in shown
    case = shown.rpartition("[")[2][:8]
    assert "worked twice, failed once" in mem("feedback", case, "--failed").stdout
    assert "--worked or --failed" in mem("feedback", case, ok=1).stderr


def test_a_batch_answers_line_by_line(mem, learnt):
    requests = [{"text": DENIED}, {"text": DENIED, "command": "cat log", "exit_code": 0}, {"text": ""}]
    replies = mem.lines("context", "--batch", stdin="\n".join(map(json.dumps, requests)))
    assert [reply["tier"] for reply in replies] == [1, None, None]
    assert replies[0]["cases"][0].keys() >= {"id", "error", "steps", "worked", "failed", "source"}
    assert replies[1]["cases"] == replies[1]["references"] == []


def test_cases_lists_what_keeps_coming_back(mem, learnt):
    shown = mem("cases").stdout
    assert "2 times in 2 conversations" in shown
    assert "chmod +x run.sh" in shown


def test_an_empty_store_knows_nothing_and_bad_options_are_named(mem):
    assert mem("context", DENIED).stdout == "Nothing is known about this.\n"
    assert mem.json("cases") == {"failures": []}
    assert "at least 100" in mem("context", DENIED, "--budget", "5", ok=1).stderr
    assert 'no project "shop"' in mem("context", DENIED, "--project", "shop", ok=1).stderr


def test_a_failure_that_no_case_covers_gets_the_reference_page(mem, learnt, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "drain.md").write_text(DRAIN, encoding="utf-8")
    (docs / "logs.md").write_text(LOGS, encoding="utf-8")
    mem("ref", "add", "kubectl", docs)
    error = "error: cannot delete DaemonSet-managed Pods (use --ignore-daemonsets to ignore): kube-system/proxy-x7k2p"
    reply = mem.json("context", error, "--command", "kubectl drain node-3", "--exit-code", "1")
    assert reply["tier"] == 3
    assert reply["references"][0]["source"]["path"].endswith("drain.md")


def test_a_known_failure_loads_no_model_and_no_search_index(learnt):
    script = (
        f"import sys; from hardwon.interfaces.cli import run; run(['context', {DENIED!r}]);"
        "print(sorted({'onnxruntime', 'numpy', 'faiss', 'tantivy'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True)
    assert "chmod" in done.stdout
    assert done.stdout.endswith("[]\n")


def test_text_that_starts_with_a_dash_is_text(mem):
    assert mem.json("context", "--- FAIL: TestTotal (0.1s)")["signature"]


def test_stats_opens_with_what_hints_were_worth(mem, learnt, tmp_path):
    assert mem("stats").stdout.startswith("Hints: none yet")
    talk = ClaudeCode("third").shell("./run.sh", DENIED, 126).shell("mem context", mem("context", DENIED).stdout)
    mem("ingest", talk.shell("chmod +x run.sh").shell("./run.sh").write(tmp_path), "--project", "shop", "--no-embed")
    shown = mem("stats").stdout
    assert shown.startswith("Hints: 1 of 1 helped")
    assert shown.index("3 times in 3 conversations") < shown.index("Update rate")
