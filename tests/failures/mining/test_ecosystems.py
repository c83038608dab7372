"""Short conversations in the styles of other tools and agents."""

import pytest
from support.transcripts import AGENTS, ClaudeCode, read_turns

from hardwon.failures.mining.miner import CaseMiner

UNRESOLVED = "error[E0432]: unresolved import `csv`\n --> src/export.rs:1:5"
JUNIT = "CartTest > addsTax() FAILED\n    java.lang.AssertionError at CartTest.java:31\n\nBUILD FAILED in 4s"
PYTEST = "E   KeyError: 'vat'\nFAILED tests/test_bill.py::test_total\n1 failed"
VITEST = "> shop@1.0.0 test\n> vitest run\n\n FAIL  src/cart.test.ts > adds\nAssertionError: expected 7 to be 9"
NO_COLUMN = "django.db.utils.ProgrammingError: column bill.vat does not exist"
NO_UNIT = "Job for api.service failed because the control process exited with error code."


@pytest.fixture
def served(tmp_path):
    """The first line of each step of the first failure's fix, if that is beyond doubt."""

    def steps(talk):
        miner = CaseMiner()
        failure, *later = [found for turn in read_turns(talk.write(tmp_path)) for found in miner.feed(turn)]
        cases = [found.data for found in later if found.type == "case" and found.line == failure.line]
        return [step["text"].partition("\n")[0] for case in cases if not case.get("doubt") for step in case["steps"]]

    return steps


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(
    ("failed", "output", "check"),
    [
        ("cargo check", UNRESOLVED, "cargo test"),
        ("./gradlew test", JUNIT, "./gradlew :app:test --tests shop.CartTest"),
        ("mvn -q clean verify", JUNIT, "mvn verify"),
        ("make -j8", "a.c:1:2: error: no member 'vat'", "make all"),
        ("make test", f"pytest -q tests\n{PYTEST}", "pytest tests/test_bill.py"),
        ("pytest tests", PYTEST, "pytest"),
        ("npm test", VITEST, "npx vitest run src/cart.test.ts"),
        ("python etl.py", "KeyError: 'vat'", "python3 etl.py"),
        ("bash -lc 'cd api && pytest'", PYTEST, "bash -lc 'cd api && pytest -x'"),
        ("docker compose exec -T web pytest tests/test_bill.py", PYTEST, "docker compose exec web pytest"),
    ],
)
def test_the_same_work_in_other_words_checks_a_fix(served, agent, failed, output, check):
    assert served(agent().shell(failed, output, 1).edit("src/bill", "a", "b").shell(check, "fine")) == ["src/bill"]


@pytest.mark.parametrize(
    ("failed", "output", "later", "printed"),
    [
        ("cargo test", UNRESOLVED, "cargo check", "Finished"),
        ("./gradlew build", JUNIT, "./gradlew build -x test", "BUILD SUCCESSFUL"),
        ("tox -e py312", "E   ModuleNotFoundError: No module named 'pytz'", "tox -e lint", "lint: OK"),
        ("make test", f"ruff check .\npytest -q tests\n{PYTEST}", "mypy .", "Success"),
        ("npm test", VITEST, "npx vitest run src/bill.test.ts", "1 passed"),
        ("ssh web1 systemctl start api", NO_UNIT, "ssh web2 systemctl start api", ""),
        ("ansible-playbook a.yml", "ERROR! 'port' is undefined", "ansible-playbook a.yml --syntax-check", "fine"),
        ("go test ./...", "--- FAIL: TestA (0.1s)\nFAIL", "go test . -run TestA", "ok  \tshop [no tests to run]"),
        ("cargo clippy -- -D warnings", "error: needless `mut`", "cargo clippy", "warning: needless `mut`"),
    ],
)
def test_less_work_or_work_elsewhere_checks_nothing(served, failed, output, later, printed):
    assert served(ClaudeCode().shell(failed, output, 1).edit("src/bill", "a", "b").shell(later, printed)) == []


@pytest.mark.parametrize(
    ("check", "output", "looks", "fix"),
    [
        ('ssh web1 "sudo systemctl start api"', NO_UNIT, 'ssh web1 "cat /etc/api"', 'ssh web1 "mkdir /run/api"'),
        ("kubectl exec api -- ./check", NO_COLUMN, "kubectl exec db -- psql -c '\\d bill'", "./manage.py migrate"),
        ("bin/rails test", NO_COLUMN, "bin/rails db:migrate:status", "psql -c 'ALTER TABLE bill ADD vat int'"),
        ("pytest", PYTEST, "python -c 'import bill; print(bill.ROWS)'", "cp rows.example rows.json"),
        ("pytest", PYTEST, "cd api; cat > /tmp/probe.py <<EOF\nprint(1)\nEOF", "cp rows.example rows.json"),
    ],
)
def test_probing_is_no_step_wherever_it_runs(served, check, output, looks, fix):
    assert served(ClaudeCode().shell(check, output, 1).shell(looks, "x").shell(fix).shell(check, "fine")) == [fix]


@pytest.mark.parametrize("command", ["git checkout main", "git stash", "git rm tests/test_bill.py"])
def test_taking_the_test_out_of_reach_is_no_fix(served, command):
    assert served(ClaudeCode().shell("pytest", PYTEST, 1).shell(command).shell("pytest", "8 passed")) == []


def test_a_change_counts_although_the_rest_of_its_line_failed(served):
    fix = "sed -i s/net/vat/ bill.py && ruff check"
    talk = ClaudeCode().shell("pytest", PYTEST, 1).shell(fix, "a.py:1:1: F401 `os` imported but unused", 1)
    assert served(talk.shell("pytest", "9 passed")) == [fix]


def test_a_debugging_line_that_was_taken_out_again_is_no_step(served):
    talk = ClaudeCode().shell("pytest", PYTEST, 1).edit("bill.py", "pass", "pass\nprint(row)")
    talk.edit("bill.py", "pass\nprint(row)", "pass").edit("rows.py", "net", "vat")
    assert served(talk.shell("pytest", "9 passed")) == ["rows.py"]


def test_a_program_of_unknown_effect_is_not_displaced_by_a_new_flag(served):
    serve = "./serve > /tmp/serve.log &"
    talk = ClaudeCode().shell("curl -S localhost:81/up", "curl: (7) Connection refused", 7).shell(serve)
    assert served(talk.shell("curl -L http://localhost:81/up", "up"))[0] == serve


def test_a_call_that_the_user_answered_in_words_is_no_failure(tmp_path):
    talk = ClaudeCode().tool("Bash", {"command": "git push"}, "Wait, we need the icon too", error=True)
    assert [found for turn in read_turns(talk.write(tmp_path)) for found in CaseMiner().feed(turn)] == []
