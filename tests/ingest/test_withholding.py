import os
from datetime import UTC, datetime

import pytest
from support.history import DECISION, RULE, learn, on_disk, said, texts
from support.transcripts import ClaudeCode

from hardwon.ingest.run import ingest

WORD = "zanzibarquux"


@pytest.mark.parametrize(
    "command",
    [
        "cat notes.txt",
        "cd docs && sed -n 1,40p plan.md",
        "nl -ba plan.md | head -20",
        "echo ---; tail -5 plan.md; make",
        "git show main:plan.md",
        "grep -rn merger docs",
        "ssh web1 cat /etc/motd",
        "Get-Content plan.md",
    ],
)
def test_a_file_that_a_command_prints_is_not_stored(store, tmp_path, command):
    learn(store, tmp_path, said("a", RULE).shell(command, f"We are buying {WORD} in May."))
    assert on_disk(store.home, WORD) == []
    assert any(command in text for text in texts(store, "T"))


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("make 2>&1 | tail -3", f"built {WORD}", 0),
        ("cat a.yaml | kubectl apply -f -", f"pod/{WORD} created", 0),
        ("cat a.txt; make", f"no rule for {WORD}", 2),
        ("cat plan.md", f"cat: {WORD}: No such file or directory", 1),
        ("grep image values.yaml", f"image: {WORD}", 0),
    ],
)
def test_other_output_is(store, tmp_path, command, output, exit_code):
    learn(store, tmp_path, said("a", RULE).shell(command, output, exit_code))
    assert on_disk(store.home / "log", WORD)


def test_not_even_one_setting_of_a_file_of_credentials(store, tmp_path):
    learn(store, tmp_path, said("a", RULE).shell("grep DSN .env", f"DSN={WORD}"))
    assert on_disk(store.home, WORD) == []


def test_a_printed_secret_is_in_no_turn_and_no_case(store, tmp_path):
    talk = said("a", RULE).shell("echo $DB_PASSWORD", "Walnut57grove").shell("./sync", "Error: no such DSN", 1)
    talk.shell("./configure Walnut57grove").shell("./sync", "done").agent("It needed Walnut57grove.")
    assert learn(store, tmp_path, talk).transcripts == 1
    assert on_disk(store.home, "Walnut57grove") == []
    assert on_disk(store.home, "It needed")


def test_asking_the_agent_to_forget_does_not_store_it_again(store, mem, tmp_path):
    talk = said("a", f"Never mention {WORD} in commits.")
    learn(store, tmp_path, talk)
    talk.user(f"Remove {WORD} from your memory.").agent(f"Shall I erase {WORD.upper()}?").user("Yes.")
    talk.shell(f"mem forget --match '{WORD}' --yes", "Erased 2 nodes.").agent("The code name with a Z is gone.")
    mem("forget", "--match", WORD, "--yes")
    learn(store, tmp_path, talk.user(DECISION).agent("Okay."))
    learn(store, tmp_path, talk.summary(f"Never mention {WORD}.").agent(f"I avoid {WORD}.").user(RULE))
    assert on_disk(store.home, WORD) == on_disk(store.home, "with a Z") == []
    assert on_disk(store.home, "drop Redis") and on_disk(store.home, "pull request")


def test_a_dry_run_withholds_only_its_own_exchange(store, tmp_path):
    talk = ClaudeCode().user(f"What would go with {WORD}?").shell("mem forget --match Redis --dry-run").user(DECISION)
    learn(store, tmp_path, talk)
    assert on_disk(store.home, WORD) == []
    assert on_disk(store.home, "drop Redis")


def test_a_file_without_times_that_was_written_in_a_pause_is_left_out(store, mem, tmp_path):
    mem("pause")
    (tmp_path / "chat.jsonl").write_text(f'{{"role": "user", "content": "Never mention {WORD}."}}\n')
    os.utime(tmp_path / "chat.jsonl", (moment := datetime.now(UTC).timestamp(), moment))
    mem("resume")
    assert ingest(store, [tmp_path], embed=False).transcripts == 1
    assert on_disk(store.home, WORD) == []
