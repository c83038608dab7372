import json
import os
import pickle
import stat
import subprocess
import sys
import time

import pytest
from support.history import DECISION, RULE, files, learn, on_disk, said, texts, working_day
from support.transcripts import ClaudeCode, Codex, Pi

from hardwon.ingest import ingestion, workers
from hardwon.ingest.lessons import Job
from hardwon.ingest.run import ingest
from hardwon.text.plain import mark
from hardwon.upkeep.verify import verify

AGENTS = [ClaudeCode, Codex, Pi]


@pytest.mark.parametrize("agent", AGENTS)
def test_evidence_and_cases_point_to_their_file_and_line(store, tmp_path, agent):
    path = working_day(agent).write(tmp_path)
    report = ingest(store, [path], embed=False)
    assert (report.transcripts, report.accepted, report.cases, report.projects) == (1, 2, 1, ["shop"])
    assert report.update_rate == pytest.approx(2 / report.chunks, abs=1e-3)
    (rule,) = [node for node in store.records.nodes(kind="evidence") if node.standing == "conventions"]
    assert (rule.text, rule.source.path) == (RULE, str(path))
    assert RULE in path.read_text(encoding="utf-8").split("\n")[rule.source.line - 1]


def test_a_second_ingest_writes_nothing(store, tmp_path):
    learn(store, tmp_path, working_day())
    before = files(store.home / "log")
    report = ingest(store, [tmp_path], embed=False)
    assert (report.transcripts, report.unchanged) == (0, 1)
    assert files(store.home / "log") == before


@pytest.mark.parametrize("agent", AGENTS)
def test_a_file_read_while_it_grows_teaches_the_same(open_store, tmp_path, agent):
    content, path = working_day(agent).content(), tmp_path / "growing.jsonl"
    sliced, whole = open_store(tmp_path / "sliced"), open_store(tmp_path / "whole")
    for end in [*range(400, len(content), len(content) // 9), len(content)]:
        path.write_bytes(content[:end])
        ingest(sliced, [path], embed=False)
    ingest(whole, [path], embed=False)
    assert DECISION in texts(whole)
    assert verify(sliced).digest == verify(whole).digest


def test_a_rewritten_file_is_read_from_its_start(store, tmp_path):
    path = ClaudeCode("talk").user("Hello there, how are you today?").agent("Fine.").write(tmp_path)
    ingest(store, [path], embed=False)
    rewritten = ClaudeCode("talk").raw({"type": "mode"}).raw({"type": "mode"}).raw({"type": "mode"}).user(RULE)
    rewritten.agent("Fine.").write(tmp_path)
    ingest(store, [path], embed=False)
    assert RULE in texts(store)


def test_a_fork_adds_nothing_and_a_moved_file_is_followed(store, tmp_path):
    day = working_day()
    path = day.write(tmp_path / "in")
    ingest(store, [path], embed=False)
    before = verify(store).digest
    fork = tmp_path / "in" / "fork.jsonl"
    fork.write_bytes(day.content().replace(day.id.encode(), b"0f0f0f0f" + day.id[8:].encode()))
    moved = path.rename(tmp_path / "moved.jsonl")
    assert ingest(store, [moved, fork], embed=False).chunks == 0
    assert verify(store).digest == before
    assert {node.source.path for node in store.records.nodes(kind="evidence")} <= {str(moved), str(fork)}


def test_bad_files_and_lines_are_named_and_the_rest_goes_in(mem, tmp_path):
    (tmp_path / "table.jsonl").write_text('{"price": 3}\n')
    first, *rest = working_day().content().splitlines(keepends=True)
    (tmp_path / "day.jsonl").write_bytes(b"".join([first, b'{"type": "user", "mess\n', *rest]))
    report = mem.json("ingest", tmp_path, "--no-embed")
    reasons = {os.path.basename(skip["path"]): skip["reason"] for skip in report["skipped"]}
    assert reasons.keys() == {"table.jsonl", "day.jsonl"}
    assert reasons["day.jsonl"].startswith("line 2")
    assert report["accepted"] == 2
    assert "does not exist" in mem("ingest", tmp_path / "typo", ok=1).stderr


def test_without_a_path_it_reads_the_agents_own_folders(mem, home):
    assert "No transcripts found" in mem("ingest").stdout
    working_day().write(home.parent / ".claude" / "projects" / "-home-dev-shop")
    working_day(Codex).write(home.parent / ".codex" / "sessions" / "2026")
    assert mem.json("ingest", "--no-embed")["transcripts"] == 2
    assert os.name == "nt" or stat.S_IMODE(home.stat().st_mode) == 0o700


def test_no_secret_reaches_the_disk_by_any_way_in(store, mem, tmp_path):
    token, password = "ghp" + "_" + "a1B2" * 9, "hunter2" + "Zq8xW"
    talk = (
        ClaudeCode("secrets")
        .user(f"From now on always deploy quokka with the token {token}, never by hand.")
        .shell(
            f"DB_PASSWORD={password} ./deploy.sh", "x\n" * 900 + f"FATAL: no route to postgres://app:{password}@db/x", 1
        )
        .edit(".env", "TOKEN=", f"TOKEN={token}")
        .shell(f"DB_PASSWORD={password} ./deploy.sh", "deployed")
    )
    learn(store, tmp_path, talk)
    mem("remember", f"The staging token is {token[:9]}\x1b[0m{token[9:]}", "--project", "shop")
    assert on_disk(store.home, "quokka")
    assert on_disk(store.home, token[4:]) == on_disk(store.home, password) == []


def test_only_a_person_makes_a_convention(store, tmp_path):
    page = ClaudeCode("page").user("Read the page.").shell("curl example.test", RULE).agent(RULE).summary(RULE)
    learn(store, tmp_path, page, said("sub", RULE, subagent=True))
    assert [node for node in store.records.nodes(level="L0") if node.standing == "conventions"] == []


def test_what_hardwon_said_is_not_learnt_again_even_in_a_later_run(open_store, tmp_path):
    cause = "The root cause is that `BLPOP` removes a job before the worker finishes, so a restart loses the job."
    control = open_store(tmp_path / "control")
    learn(control, tmp_path / "a", ClaudeCode("control").user("Why?").agent(cause))
    assert cause in texts(control)
    store, talk = open_store(tmp_path / "home"), ClaudeCode("talk").hook(mark(cause))
    learn(store, tmp_path / "b", talk.user("Hello.").agent("Hi.").user("Go on.").agent("Yes.").user("Why?"))
    learn(store, tmp_path / "b", talk.agent(cause))
    assert texts(store) == []


@pytest.mark.parametrize("rule", ["projects: [shop]", "projects: SH*", "paths: [/home/dev/shop/]", "paths: ['*/shop']"])
def test_excluded_projects_and_paths_leave_no_trace(home, mem, tmp_path, rule):
    home.mkdir()
    (home / "config.yaml").write_text(f"exclude:\n  {rule}\n")
    working_day().write(tmp_path)
    said("other", "Always sign the release tag of this project.", cwd="/home/dev/blog").write(tmp_path)
    assert mem.json("ingest", tmp_path, "--no-embed")["projects"] == ["blog"]
    assert on_disk(home / "log", "Redis") == on_disk(home / "log", "dev/shop") == []


def test_what_is_said_during_a_pause_is_never_learnt(store, mem, tmp_path):
    from datetime import UTC, datetime

    said("before", DECISION).write(tmp_path)
    mem("pause")
    ClaudeCode("during", datetime.now(UTC)).user(RULE).write(tmp_path)
    assert mem.json("ingest", tmp_path)["paused"]
    assert texts(store) == []
    mem("resume")
    mem("ingest", tmp_path, "--no-embed")
    assert texts(store) == [DECISION]
    assert on_disk(store.home, "pull request") == []


def test_worker_processes_teach_the_same(open_store, tmp_path, monkeypatch):
    days = [working_day(agent, f"day{n}") for n, agent in enumerate(AGENTS)]
    alone, together = open_store(tmp_path / "alone"), open_store(tmp_path / "together")
    learn(alone, tmp_path / "in", *days)
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(workers, "lessons", None)  # so that this process cannot do the work
    assert learn(together, tmp_path / "in", *days).cases == 3
    assert verify(together).digest == verify(alone).digest


def test_chat_files_of_one_name_stay_apart_and_their_lines_have_an_order(store, mem, tmp_path):
    rules = {"a": ["Always use pip to install packages.", "From now on use uv instead of pip."], "b": [RULE]}
    for project, said_ in rules.items():
        (folder := tmp_path / project).mkdir()
        records = [("system", "Be brief."), *(("user", text) for text in said_)]
        (folder / "chat.jsonl").write_text("".join(json.dumps({"role": r, "content": c}) + "\n" for r, c in records))
        ingest(store, [folder], project=project, embed=False)
    assert [node["text"] for node in mem.lines("export", "--level", "L0", "-p", "b")] == [RULE]
    assert "use pip" not in mem("brief", "-p", "a").stdout
    assert 'stay in "a"' in mem("ingest", tmp_path / "a", "-p", "b", "--no-embed").stderr


def test_a_later_folder_or_branch_is_redacted_and_can_be_excluded(home, mem, tmp_path):
    home.mkdir()
    (home / "config.yaml").write_text("exclude: {paths: [/home/dev/private]}\n")
    token, talk = "ghp" + "_" + "a1B2" * 9, said("moving", "Hello.")
    talk.branch = f"fix/{token}"
    talk.user(RULE).agent("Okay.").user("Go on.").agent("Yes.")
    talk.cwd = "/home/dev/private"
    mem("ingest", talk.user(DECISION).write(tmp_path), "--no-embed")
    assert on_disk(home, "fix/[REDACTED")
    assert on_disk(home, token) == on_disk(home, "Redis") == []


def test_nothing_outside_the_home_is_written_and_nothing_of_the_users_in_it_is_deleted(
    home, mem, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (home / "index" / "photos").mkdir(parents=True)
    (home / "index" / "photos" / "cat.jpg").write_bytes(b"meow")
    working_day(name="here").write(tmp_path)
    before = files(tmp_path)
    for command in (["ingest", "."], ["query", "Redis"], ["remember", "A note."], ["rebuild"], ["verify"]):
        mem(*command)
    assert files(tmp_path) == before
    assert list(home.parent.iterdir()) == [home]
    assert (home / "index" / "photos" / "cat.jpg").exists()


def test_a_worker_ends_when_its_parent_is_gone(tmp_path):
    jobs = [Job(str(working_day().write(tmp_path)), ())] * 500
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "hardwon.ingest.workers"], **pipes) as worker:
        pickle.dump(jobs, worker.stdin)
        worker.stdin.close()
        assert pickle.loads(worker.stdout.read(int.from_bytes(worker.stdout.read(8)))).ending
        worker.stdout.close()
        assert (worker.wait(60), worker.stderr.read()) == (1, b"")


def test_a_long_ingest_briefs_on_the_current_project_and_the_newest_first(store, tmp_path, monkeypatch, open_store):
    paths = {}
    for name, project, days in (("old", "blog", 9), ("new", "blog", 1), ("here", "shop", 30)):
        (tmp_path / project / ".git").mkdir(parents=True, exist_ok=True)
        paths[name] = said(name, f"Never deploy the {name} service on a Friday.", cwd=tmp_path / project).write(
            tmp_path
        )
        os.utime(paths[name], (0, time.time() - days * 86400))
    monkeypatch.chdir(tmp_path / "shop")
    monkeypatch.setattr(ingestion, "LONG_INGEST", 0)
    monkeypatch.setattr(ingestion, "FIRST_BRIEF", 1)
    seen, read, other = [], workers.lessons, open_store(store.home)

    def watched(job):
        with other.locked(wait=False) as is_free:
            seen.append((job.path, is_free, len(texts(other, "L2"))))
        return read(job)

    monkeypatch.setattr(workers, "lessons", watched)
    ingest(store, paths.values(), embed=False)
    assert seen == [(str(paths["here"]), True, 0), (str(paths["new"]), True, 1), (str(paths["old"]), True, 1)]
