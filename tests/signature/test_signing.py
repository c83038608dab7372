import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.redact import redact
from hardwon.signature import cues, excerpt, lines, masks, normalise, rules, sign

MISSING = "Traceback (most recent call last):\n  File \"a.py\", line 3\nModuleNotFoundError: No module named 'toml'"


@pytest.mark.parametrize(
    "wrapped",
    [
        "Exit code 1\n{}",
        "Chunk ID: 1a2b3c\nWall time: 0.1 seconds\nProcess exited with code 1\nOriginal token count: 9\nOutput:\n{}",
        "Exit code: 1\nWall time: 0.1 seconds\nOutput:\n{}",
        "{}\n\nCommand exited with code 1",
    ],
)
def test_an_agents_wrapper_gives_the_exit_code_and_changes_nothing_else(wrapped):
    plain = sign("the ledger is empty", "./close-books", 1)
    assert plain.signature
    assert sign(wrapped.format("the ledger is empty"), "./close-books") == plain
    assert sign(excerpt(wrapped.format("the ledger is empty")), "./close-books") == plain


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("python job.py", MISSING, 0),
        ("cat old.log", MISSING, None),
        ("cd logs && grep -A3 'Traceback|x' old.log | head -20", MISSING, 0),
        ("git -C app show HEAD:old.log", MISSING, None),
        ("grep -rn nothing src", "", 1),
        ("diff a.log b.log", "1c1\n< fine\n---\n> KeyError: 'a'", 1),
        ("pytest | tail -3", "ERROR root: card declined\n\n12 passed in 0.3s", 0),
        ("make 2>&1 | tail", "a.c:3:5: warning: unused variable 'error'\nlint: 0 errors, 0 failed", 0),
        ("./guide | cat", "1) Open the box\n2) Read the manual", 0),
        ("", "the app dies because it cannot find the storage SDK", None),
        ("", "Chunk ID: 1\nProcess exited with code 0\nOutput:\n" + MISSING, None),
    ],
)
def test_alarming_output_of_a_success_is_not_signed(command, output, exit_code):
    assert sign(output, command, exit_code) == (None, "", [], False)


@pytest.mark.parametrize("command", ["python run.py 2>&1 | tail -5", "python run.py || true", "python run.py; echo $?"])
def test_a_failure_that_the_shell_hides_is_signed(command):
    assert sign(MISSING, command, 0).normalised == "ModuleNotFoundError: No module named 'toml'"


def test_a_readers_own_complaint_is_signed():
    assert sign("cat: a.txt: No such file or directory", "cat a.txt").signature


def test_a_verdict_without_a_reason_is_a_vague_failure():
    cut = sign("Ran 30 tests\n2 failed, 28 passed", "./test | tail -2", 0)
    assert cut.signature
    assert cut.vague
    assert not sign(MISSING + "\n2 failed, 28 passed", "./test | tail", 0).vague


@pytest.mark.parametrize(
    "text",
    [
        "Loading the ledger\nDone in 9ms",
        "Command timed out after 120 seconds",
        "* What went wrong:\nExecution failed for task ':test'.\n> There were failing tests.\n\nBUILD FAILED in 3s",
    ],
)
def test_words_that_any_failure_can_end_in_are_vague(text):
    assert sign(text, "./close-books", 1).vague


def test_other_suspects_can_be_left_out_of_the_key_lines():
    text = "\n".join(["fatal: the mirror is gone", *["Copying"] * 90, "KeyError: 'sku'"])
    assert sign(text).key_lines == ["KeyError: 'sku'", "fatal: the mirror is gone"]
    assert sign(text, suspects=False).key_lines == ["KeyError: 'sku'"]


def test_shells_agree_on_a_missing_command():
    spellings = ["bash: line 1: jq: command not found", "zsh:1: command not found: jq", "sh: 1: jq: not found"]
    assert len({sign(text, exit_code=127).signature for text in spellings}) == 1


def test_a_message_without_a_subject_is_told_apart_by_its_file():
    def signed(file, message):
        return sign(f"src/{file}:3:1: error: {message}", exit_code=1).signature

    assert signed("a.c", "expected declaration") != signed("b.c", "expected declaration")
    assert signed("a.c", "zlib.h: No such file or directory") == signed("b.c", "zlib.h: No such file or directory")


def test_a_cause_outside_the_tests_is_one_failure_whichever_test_meets_it():
    def signed(name, message):
        return sign(f"--- FAIL: Test{name} (0.01s)\n    {name}_test.go:9: {message}\nFAIL", exit_code=1).signature

    cause = "open the ledger: cannot lock it while another process holds the key"
    assert signed("Add", cause) == signed("Remove", cause)
    assert signed("Add", "got 1, want 2") != signed("Remove", "got 1, want 2")


def test_the_cause_is_found_far_from_the_end_of_a_noisy_log():
    chatter = [f"INFO request {n} failed over to the replica, error budget intact" for n in range(20_000)]
    cause = "src/cart.c:9:2: error: 'total' undeclared"
    text = "\n".join([*chatter, cause, *(f"Compiling unit {n}" for n in range(5_000)), "make: *** [all] Error 2"])
    assert sign(text, exit_code=2).key_lines[0] == cause
    assert len(excerpt(text)) <= 4000


def test_only_the_failed_step_of_a_ci_log_counts():
    log = (
        "##[group]Run ./warm-up\nKeyError: 'harmless'\n##[group]Run ./deploy\nerror: the bucket is gone\n"
        "##[error]Process completed with exit code 1.\n##[group]Run ./tidy\nOSError: nothing to tidy"
    )
    assert sign(log, exit_code=1).normalised == "error: the bucket is gone"


def test_progress_bars_and_links_sign_as_what_they_leave_on_the_screen():
    raw = "Building 1/2\r\x1b[K⠙\x1b[1G\x1b[31merror:\x1b(B no \x1b]8;;file:///a\x07'ledger'\x1b]8;;\x07\x07\r\n"
    assert lines.on_screen(raw) == "error: no 'ledger'\n"
    assert sign(raw) == sign(lines.on_screen(raw))


def test_a_secret_is_neither_signed_nor_shown():
    secret = "s3cr3t" + "Value99"
    text = f"fatal: cannot reach postgres://app:{secret}@db/shop"
    assert secret not in repr(sign(text, exit_code=1))
    assert sign(text, exit_code=1) == sign(redact(text), exit_code=1)


@pytest.mark.parametrize("unit", ["x", "a ", "error: ", "a/", "a.b:1", "1", "'", "-a", "\x1b]", 'The command "', "e\n"])
def test_megabytes_of_one_pattern_are_signed(unit):
    text = "travis_time:start:1\n" + unit * (1_000_000 // len(unit)) + "\nKeyError: 'sku'"
    assert "KeyError: 'sku'" in sign(text, unit * 30_000 + "| ./run", 1).normalised


PIECES = [
    *cues.NEEDLES,
    "\n",
    "\n",
    "\n  ",
    "\r",
    "\x1b[0m",
    ":",
    "a.py:1:2: ",
    "/tmp/a",
    "\ud800",
    "İ",
    "x" * 900,
    "12",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=120), st.sampled_from([None, 1]))
def test_any_text_signs_as_its_excerpt_does(pieces, exit_code):
    text = "".join(pieces)
    assert sign(excerpt(text, "", exit_code), "", exit_code)[:2] == sign(text, "", exit_code)[:2]


def test_each_rule_recognises_its_example():
    examples = [(example, rules.TEST) for *_, example in rules.TESTS]
    examples += [(example, rules.VERDICT) for *_, example in rules.VERDICTS]
    for example, weight in examples:
        assert cues.weigh(example) == weight, example
    for needle, pattern, weight, example in rules.MARKED:
        assert needle in example.lower() and re.match(pattern, example) and cues.weigh(example) >= weight, example
    for *_, example in lines.PREFIXES:
        assert lines.shown(f"{example}  text") == "  text", example
    for needles, pattern, _, example in (*masks.SPELLINGS, *masks.NUMBERS):
        assert any(needle in example.lower() for needle in needles) and re.search(pattern, example), example


@pytest.mark.parametrize(
    "line",
    [
        "[Errno 13] HTTP 503 on db.example.com:5432, port 27017",
        "ORA-29855, SQLSTATE 23505, TS2339 and 0x80070005",
        "psycopg2 needs address2 from libssl.so.3 in version 1.2.3",
        "no table tmp_orders in /etc/app/db.conf",
    ],
)
def test_what_tells_failures_apart_is_kept(line):
    assert normalise(line) == line


def test_signing_imports_nothing_slow():
    code = "import sys, hardwon.signature; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"dataclasses", "typing", "msgspec", "pathlib"} & set(loaded)
