"""hardwon inside each real agent. What counts is what reaches the model, and what reaches the store."""

import json
import re
import time
from itertools import chain
from pathlib import Path

import pytest
from support import transcripts
from support.real.model import ASIDE
from support.real.programs import DONE, ClaudeCode, Codex, Pi, chosen
from support.real.wire import Reply

RULE = "We always use tabs for indentation in this repo, never spaces."
FAILING, FIX = "python3 report.py", "cp settings_local.example settings_local.py"
ERROR = """Traceback (most recent call last):
  File "report.py", line 1, in <module>
    import settings_local
ModuleNotFoundError: No module named 'settings_local'"""
BUGGY, OLD, NEW = "python3 total.py", "prices = {'tea': 3}", "prices = {'tea': 3, 'coffee': 4}"
REPOSITORY = str(Path(__file__).parents[3])


def each(*only, able="name"):
    return pytest.mark.parametrize("kind", chosen(*only, able=able), ids=lambda kind: kind.name)


def knowing(agent):
    """With the rule and the fix from an earlier conversation."""
    talk = transcripts.ClaudeCode(cwd=agent.box.project).user(RULE).shell(FAILING, ERROR, 1).shell(FIX)
    agent.box.mem(
        "ingest", str(talk.shell(FAILING, "report for eu").agent("It runs.").write(agent.box.root / "earlier"))
    )
    return agent


def counts(requests, text):
    return [request.text.count(text) for request in requests]


def gained(requests, text):
    """Since the first request, whose brief may hold the text too."""
    first, *later = counts(requests, text)
    return [count - first for count in later]


def archive(agent):
    return [json.loads(line) for line in agent.box.mem("export", "--level", "T").splitlines()]


def in_log(agent, text):
    return sum(path.read_bytes().count(text.encode()) for path in agent.box.store.glob("log/**/*") if path.is_file())


def complaints(agent):
    return [check for check in json.loads(agent.box.mem("doctor", "--json"))["checks"] if check["status"] != "ok"]


def until(agent, text, replies):
    """Repeats the replies until the model has been sent `text`: agents do not wait for servers and background jobs."""
    for _ in range(100):
        yield from replies
        if text in agent.box.mock.requests[-1].text:
            break
        time.sleep(0.5)
    yield DONE


@each()
def test_a_conversation_is_learnt_unasked(agent):
    agent.install()
    by_command = [agent.shell(FAILING), agent.shell(FIX), agent.shell(FAILING)]
    by_edit = [agent.shell(BUGGY), *agent.edit("total.py", OLD, NEW), agent.shell(BUGGY)]
    agent.talk(RULE, [*by_command, *by_edit, Reply("Both scripts run now.")])
    turns = [(node["details"], node["text"]) for node in sorted(archive(agent), key=lambda node: node["time"])]
    runs = [details["outcome"] for details, text in turns if FAILING in text or BUGGY in text]
    assert runs == ["failed", "ok", "failed", "ok"]
    said = [(details["role"], text) for details, text in turns if details.get("role") in ("user", "agent")]
    assert said == [("user", RULE), ("agent", "Both scripts run now.")]
    assert RULE in agent.box.mem("brief")
    fixes = agent.box.mem("cases", "--all", "--json")
    assert FIX in fixes and NEW in fixes
    assert complaints(agent) == []


@each()
def test_the_brief_and_a_fix_are_told_once_and_not_learnt_again(agent):
    knowing(agent).install()
    logged = in_log(agent, RULE)
    hidden = agent.shell(f"{FAILING} 2>&1 | tail -5")
    requests = agent.talk("Have another go.", [hidden, agent.shell(FAILING), agent.shell("mem brief"), DONE])
    assert counts(requests, RULE) == [1, 1, 1, 2]
    assert gained(requests, FIX)[:2] == [1, 1]
    (resumed,) = agent.talk("Carry on.", [DONE], resume=True)
    assert resumed.text.count(RULE) == 2 and "Have another go." in resumed.text
    assert in_log(agent, "Carry on.") and in_log(agent, RULE) == logged
    agent.box.mem("uninstall")
    last = agent.talk("Once more.", [agent.shell(FAILING), DONE])[-1].text
    assert "settings_local" in last and RULE not in last and FIX not in last


@each()
def test_a_prompt_and_a_file_bring_their_notes_and_the_server_finds_the_rest(agent):
    on_prompt = "Invoice rounding is half-even, and is applied once to the sum, never to each line."
    on_file = "Never import anything in `total.py`, because the till runs it without a library."
    agent.box.write(agent.box.store / "config.yaml", "embedder: {type: none}\nagents: {brief: false}\n")
    for note in (on_prompt, on_file, RULE):
        agent.box.mem("remember", note)
    agent.install()

    replies = chain(agent.edit("total.py", OLD, NEW), until(agent, RULE, agent.search("indentation")))
    requests = agent.talk("Apply invoice rounding to the sum, not to each line.", replies)
    assert [note in requests[0].text for note in (on_prompt, on_file, RULE)] == [True, False, False]
    assert counts(requests, on_file)[1] == 1
    assert RULE in requests[-1].text
    assert in_log(agent, "mcp__hardwon__search") and in_log(agent, RULE) == 1


@each()
def test_a_rule_reaches_the_model_once_whichever_file_also_has_it(agent):
    notes = agent.box.home / ".claude/projects" / re.sub(r"\W|_", "-", str(agent.box.project)) / "memory/MEMORY.md"
    rules = {
        "CLAUDE.md": "Never rename the ledger tables.",
        "AGENTS.md": "Always sign release tags.",
        "GEMINI.md": "Never cache postal codes.",
        ".claude/rules/style.md": "Always quote shell variables.",
        notes: "Never log card numbers.",
    }
    for path, rule in rules.items():
        agent.box.mem("remember", rule)
        agent.box.write(agent.box.project / path, f"- {rule}\n")
    agent.box.run("git", "add", ".")
    agent.install()
    for _ in ("with all files", "without CLAUDE.md"):
        (request,) = agent.talk("Hello.", [DONE])
        assert {rule: request.text.count(rule) for rule in rules.values()} == dict.fromkeys(rules.values(), 1)
        agent.box.run("git", "rm", "-qf", "--ignore-unmatch", "CLAUDE.md")


@each(able="has_subagents")
def test_a_subagent_is_told_and_learnt(agent):
    knowing(agent).install()
    task, command = "Subagent, have a go.", f"{FAILING} --delegated"
    agent.talk("Hand this over.", [*agent.subagent(task), DONE], **{task: [agent.shell(command), Reply("It failed.")]})
    requests = [request for request in agent.box.mock.requests if request.script == task]
    assert (counts(requests, RULE)[0], gained(requests, FIX)[0]) == (1, 1)
    turns = archive(agent)
    assert any(command in node["text"] for node in turns)
    assert not any(task in node["text"] for node in turns if node["details"].get("role") == "user")


@each(able="compacts")
def test_after_a_compaction_the_brief_and_the_fix_come_again(agent):
    knowing(agent).install()
    agent.talk("Start a long job.", [agent.shell(FAILING), Reply("Done.", tokens=120_000)])
    agent.compact()
    requests = agent.talk("Go on after the summary.", [agent.shell(FAILING), DONE], resume=True)
    assert ASIDE.text in requests[0].text
    assert (counts(requests, RULE)[0], gained(requests, FIX)) == (1, [1])


@each()
def test_what_the_agent_erases_does_not_come_back(agent):
    agent.box.mem("remember", "The acquisition target is Zebra Holdings.")
    agent.install()
    run = agent.script if isinstance(agent, Pi) else agent.shell
    assert "Erased" in agent.talk("Do it from the shell.", [run("mem forget --match Zebra --yes"), DONE])[-1].text
    assert in_log(agent, '"progress"')
    assert not [path for path in agent.box.store.rglob("*") if path.is_file() and b"Zebra" in path.read_bytes()]


@each()
def test_mem_in_the_agents_shell_sees_only_its_own_project(agent):
    knowing(agent).box.mem("remember", "Indentation in the blog is two quokkas wide.", "--project", "blog")
    last = agent.talk("Ask the memory.", [agent.shell("mem query indentation"), DONE])[-1].text
    assert RULE in last and "quokkas" not in last


@each(able="marks_scripts")
def test_by_default_a_scripted_prompt_is_not_the_persons(agent):
    agent.box.write(agent.box.store / "config.yaml", "embedder: {type: none}\n")
    agent.install()
    agent.talk(RULE, [DONE])
    assert [node["details"]["role"] for node in archive(agent) if node["text"] == RULE] == ["relayed"]


@each()
def test_a_failure_at_the_end_of_very_long_output_gets_its_fix(agent):
    knowing(agent).install()
    agent.box.write(
        agent.box.project / "long.py", "for n in range(9000):\n    print('loading row', n, flush=True)\nimport report\n"
    )
    # Claude Code saves the long output of a command only if it exits 0.
    command = "python3 long.py" + " 2>&1 | tail -8000" * isinstance(agent, ClaudeCode)
    assert gained(agent.talk("Load it all.", [agent.shell(command), DONE]), FIX) == [1]


@each(ClaudeCode)
def test_a_failure_in_the_background_gets_its_fix(agent):
    knowing(agent).install()

    start = agent.shell(FAILING, run_in_background=True, description="Run the report")
    replies = chain([start], until(agent, "failed with exit code 1", [agent.shell("sleep 0.2")]))
    assert gained(agent.talk("Run it on the side.", replies), FIX)[-1] == 1


@each(Pi)
def test_a_script_keeps_its_exit_code_and_its_model_gets_the_fix(agent):
    knowing(agent).install()
    requests = agent.talk("Use a script.", [agent.script(FAILING, '"the script got " + result.exit_code'), DONE])
    assert (gained(requests, "the script got 1"), gained(requests, FIX)) == ([1], [1])


@each(ClaudeCode, Codex)
def test_the_plugin_works_alone_and_tells_nothing_twice_beside_an_install(agent):
    knowing(agent).add_plugin(REPOSITORY)
    for wire in (lambda: None, agent.install):
        wire()
        requests = agent.talk("Have another go.", [agent.shell(FAILING), DONE])
        assert (counts(requests, RULE), gained(requests, FIX)) == ([1, 1], [1])
        assert "the plug-in; its last conversation" in agent.box.mem("doctor")
