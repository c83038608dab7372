"""The hook as an agent runs it: a process with JSON on stdin."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock
from support.hooks import OTHER_RULE, RULE, fixed, missing, repository
from support.told import failing, run, told, with_files

from hardwon.gate.notes import remember
from hardwon.hook import background, state
from hardwon.hook.instructions import untold
from hardwon.hook.wording import Item
from hardwon.ingest.run import ingest
from hardwon.store.store import Access


def test_a_known_failure_gets_its_fix_once_a_conversation_and_a_new_one_nothing(shop, home):
    assert ">   $ pip install toml" in failing(shop)
    assert not failing(shop)
    assert failing(shop, agent_id="a subagent")
    assert not failing(shop, "yaml", session="two")
    assert state.errors(str(home)) == []


@pytest.mark.parametrize(
    ("agent", "command", "response", "known"),
    [
        ("claude-code", "python run.py 2>&1 | tail", {"stdout": missing(), "stderr": ""}, True),
        ("claude-code", "python run.py", {"stdout": "", "stderr": missing()}, False),
        ("claude-code", "mem query toml | head", {"stdout": missing()}, False),
        ("codex", "python run.py", missing(), True),
        ("codex", "cat old.log", missing(), False),
    ],
)
def test_a_failure_that_arrives_as_a_success_is_told_from_a_real_success(shop, agent, command, response, known):
    text = told("PostToolUse", shop, agent, tool_name="Bash", tool_input={"command": command}, tool_response=response)
    assert ("pip install toml" in text) == known


def test_a_new_clone_is_the_same_project_and_another_repository_is_not(shop, tmp_path, home):
    assert failing(repository(tmp_path / "clone", "https://example.org/acme/shop") / "src")
    stranger = repository(shop / "vendor", "git@example.org:acme/blog.git")
    assert not failing(stranger, session="two")
    (home / "config.yaml").write_text("agents:\n  all_projects: true\n", encoding="utf-8")
    assert 'in the project "shop"' in failing(stranger, session="two")


def test_a_teammates_fix_says_whose_it_is(tmp_path, store):
    ingest(store.restricted(Access(author="dana")), [fixed(tmp_path).write(tmp_path / "in")], embed=False)
    assert "What dana did" in failing(tmp_path)


def test_a_forgotten_fix_is_not_served(shop, mem):
    (case,) = [node for node in mem.lines("export", "--level", "L0") if node["kind"] == "case"]
    mem("forget", case["id"], "--yes")
    assert not failing(shop)


def test_the_brief_comes_at_the_start_and_again_after_compaction_with_the_fixes(shop):
    assert RULE in told("SessionStart", shop, source="startup")
    assert failing(shop)
    assert not told("SessionStart", shop, source="resume")
    assert RULE in told("SessionStart", shop, source="compact")
    assert failing(shop)


def test_the_brief_leaves_out_what_the_projects_instructions_say(shop):
    (shop / "CLAUDE.md").write_text(
        "# Git\n\n- Open a pull request.\n  Never commit directly to `main`.\n", encoding="utf-8"
    )
    brief = told("SessionStart", shop / "src")
    assert OTHER_RULE in brief
    assert RULE not in brief


def test_each_agent_is_spared_only_what_its_own_files_say(shop):
    (shop / "CLAUDE.md").write_text(RULE, encoding="utf-8")
    assert RULE not in told("SessionStart", shop)
    assert RULE in told("SessionStart", shop, "codex", session="two")


def test_a_line_that_corrects_the_instructions_stays_and_an_emptied_heading_goes(shop):
    (shop / "CLAUDE.md").write_text(f"Always install the dependencies with npm, not pnpm.\n\n{RULE}", encoding="utf-8")
    assert OTHER_RULE in told("SessionStart", shop)
    (shop / "CLAUDE.md").write_text(f"{OTHER_RULE}\n\n{RULE}", encoding="utf-8")
    assert "Conventions" not in told("SessionStart", shop, session="two")


@pytest.mark.parametrize(
    "line",
    [
        "- Test: `cargo nextest run <path>` (passed 3 times, last 2026-03-02)",
        "- Run `cargo nextest run` — an agent, 2026-03-02",
        "- Run `cargo nextest run` — ana",
        "- Run `cargo nextest run`. (the user, 2026-03-02, 3f9c01ab)",
    ],
)
def test_our_own_words_around_a_line_do_not_make_it_new(tmp_path, line):
    (tmp_path / "AGENTS.md").write_text("Before a push, run `cargo nextest run`.", encoding="utf-8")
    other = Item("b", line.replace("nextest", "fuzz"))
    assert untold([Item("a", line), other], [str(tmp_path / "AGENTS.md")]) == [other]


def test_a_subagent_gets_the_brief_although_its_parent_has_it(shop, home):
    assert RULE in told("SessionStart", shop)
    assert RULE in told("SubagentStart", shop, agent_id="first")
    (home / "config.yaml").write_text("agents: {subagents: false}\n", encoding="utf-8")
    assert not told("SubagentStart", shop, agent_id="second")
    assert RULE in told("SessionStart", shop, session="two")


def test_a_line_is_left_out_once_its_script_is_gone(shop, store):
    remember(store, "Always run scripts/check.sh before a push.", project="shop")
    assert "check.sh" in told("SessionStart", with_files(shop, "scripts/check.sh"))
    (shop / "scripts/check.sh").unlink()
    brief = told("SessionStart", shop, session="two")
    assert RULE in brief
    assert "check.sh" not in brief


def test_a_rule_for_everywhere_reaches_a_folder_of_no_project_and_no_other_rule_does(shop, mem, tmp_path):
    mem("remember", "--everywhere", "Always answer in British English.")
    brief = told("SessionStart", repository(tmp_path / "new", "git@example.org:acme/new.git"))
    assert "British English" in brief
    assert RULE not in brief


def test_the_brief_and_the_fixes_can_each_be_switched_off(shop, home):
    (home / "config.yaml").write_text("agents: {brief: false}\n", encoding="utf-8")
    assert (bool(told("SessionStart", shop)), bool(failing(shop))) == (False, True)
    (home / "config.yaml").write_text("agents: {fixes: false}\n", encoding="utf-8")
    assert (bool(told("SessionStart", shop)), bool(failing(shop, session="two"))) == (True, False)


def test_a_plug_in_beside_an_install_tells_nothing_twice(shop):
    for source in ("startup", "compact"):
        with ThreadPoolExecutor(2) as twins:
            texts = [twins.submit(told, "SessionStart", shop, source=source) for _ in range(2)]
        assert "".join(text.result() for text in texts).count(RULE) == 1


def test_the_hook_answers_while_an_ingest_holds_the_lock_and_imports_no_library(shop, store):
    event = {"hook_event_name": "PostToolUseFailure", "cwd": str(shop), "tool_name": "Bash", "error": missing()}
    with store.writing():
        command = [sys.executable, "-X", "importtime", "-m", "hardwon", "hook", "pi"]
        done = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, timeout=60)
    assert "pip install toml" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"typer", "msgspec", "numpy", "dataclasses", "pathlib", "typing", "subprocess"}


@pytest.mark.parametrize(("stdin", "arguments"), [(b"\xff{", ["codex"]), (b"[]", ["pi"]), (b"{}", ["--what"])])
def test_garbage_is_met_with_silence_and_recorded(home, stdin, arguments):
    assert run(stdin, *arguments) == b""
    assert len(state.errors(str(home))) == 1


def test_a_damaged_table_is_met_with_silence_and_recorded_and_a_new_store_is_no_error(shop, home, mem, monkeypatch):
    next(home.glob("index/*/hooks.sqlite")).write_bytes(b"damaged" * 100)
    assert not failing(shop)
    assert "not a database" in mem("doctor", ok=1).stdout
    mem("rebuild")
    assert failing(shop)
    monkeypatch.setenv("MEM_HOME", str(shop / "nothing"))
    assert not failing(shop)
    assert state.errors(str(shop / "nothing")) == []


def test_the_record_of_errors_is_bounded(home):
    for number in range(1000):
        state.record_error(str(home), "codex", f"{number} {'x ' * 200}")
    assert len(state.errors(str(home))) < 400
    assert state.errors(str(home))[-1][2].startswith("999 ")


def without_model(home):
    home.mkdir(exist_ok=True)
    (home / "config.yaml").write_text("embedder: {type: none}\n", encoding="utf-8")


def wait_for_ingest(home):
    deadline = time.monotonic() + 120
    while not state.touched(str(home), background.FINISHED):
        assert time.monotonic() < deadline and not state.errors(str(home)), state.errors(str(home))
        time.sleep(0.1)


def test_stopping_ingests_that_transcript_and_its_subagents_in_the_background(tmp_path, home):
    without_model(home)
    transcript = fixed(tmp_path).write(tmp_path / "in")
    fixed(tmp_path, "yaml", "subagent").write(transcript.with_suffix("") / "subagents")
    fixed(tmp_path, "lxml", "another").write(tmp_path / "in")
    assert not told("Stop", tmp_path, transcript_path=str(transcript))
    wait_for_ingest(home)
    assert [bool(failing(tmp_path, module)) for module in ("toml", "yaml", "lxml")] == [True, True, False]


def test_a_second_worker_leaves_the_queue_to_the_first(tmp_path, home):
    without_model(home)
    (home / "hooks/queue").mkdir(parents=True)
    (home / "hooks/queue/entry").write_text(str(fixed(tmp_path).write(tmp_path)), encoding="utf-8")
    with FileLock(home / "hooks/worker.lock"):
        subprocess.run([sys.executable, "-m", "hardwon.interfaces.worker", home], check=True, timeout=60)
    assert background.waiting(str(home))
    assert not (home / "log").exists()


def test_nothing_is_queued_while_learning_is_paused(tmp_path, home, mem):
    mem("pause")
    told("Stop", tmp_path, transcript_path=str(fixed(tmp_path).write(tmp_path)))
    assert not (home / "hooks/queue").exists()
