"""The failed command, tried again in another form."""

import pytest

from hardwon.failures.fit import fits
from hardwon.failures.fix_text import case_text

NO_TASK = 'task: Task "tests" does not exist'
NO_AND = "At line:1 char:8\n+ cd web && npm ci\nThe token '&&' is not a valid statement separator in this version."
WRONG_TOTAL = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:12: total is 7, want 9\nFAIL"


@pytest.mark.parametrize(
    ("failed", "output", "working"),
    [
        ("task tests", NO_TASK, "task test"),
        ("mise run format", "mise ERROR no task format found", "mise run fmt"),
        ("just unit", "error: Justfile does not contain recipe `unit`.", "just test-unit"),
        ("make check", "make: *** No rule to make target 'check'.  Stop.", "make test"),
        ("npm run typecheck", 'npm error Missing script: "typecheck"', "npm run check-types"),
        ("npm run typecheck", 'npm error Missing script: "typecheck"', "npx tsc --noEmit"),
        ("yarn test", "zsh:1: command not found: yarn", "pnpm test"),
        ("docker-compose up -d", "bash: docker-compose: command not found", "docker compose up -d"),
        ("pip install rich", "error: externally-managed-environment", "uv pip install rich"),
        ("pytest -q", "E   ModuleNotFoundError: No module named 'shop'", "uv run pytest -q"),
        ("cargo test", "error: could not find `Cargo.toml` in `/srv` or any parent directory", "cd core && cargo test"),
        ("go test ./...", "go: cannot find main module", "go -C api test ./..."),
        ("pip install shop[dev]", "zsh:1: no matches found: shop[dev]", "pip install 'shop[dev]'"),
        ("cd web && npm ci", NO_AND, "cd web; npm ci"),
        ("npm test", "npm : File npm.ps1 cannot be loaded because running scripts is disabled", "npm.cmd test"),
        ("gradlew build", "'gradlew' is not recognized as an internal or external command,", r".\gradlew.bat build"),
        ("systemctl restart api", "Failed to restart api.service: Access denied", "sudo systemctl restart api"),
        ("docker ps", "permission denied while trying to connect to the Docker daemon", "sudo docker ps"),
        ("ansible-playbook a.yml", "ERROR! no vault secrets found", "ansible-playbook a.yml --vault-id .vault"),
        ("report --format yml", "error: invalid value 'yml' for '--format'", "report --format yaml"),
        ("git push", "fatal: The current branch x has no upstream branch.", "git push -u origin x"),
        ("sed -i s/a/b/ f.txt", 'sed: 1: "f.txt": invalid command code f', "sed -i '' s/a/b/ f.txt"),
        ("timeout 60 make", "zsh:1: command not found: timeout", "make"),
        ("head -3 a.py | cat -A", "cat: illegal option -- A", "head -3 a.py | od -c"),
        ("echo ===", "(eval):1: == not found", 'echo "==="'),
        ("./deploy.sh", "bash: ./deploy.sh: Permission denied", "bash deploy.sh"),
        ("pnpm i --frozen-lockfile", 'ERR_PNPM_OUTDATED Cannot install with "frozen-lockfile"', "pnpm i"),
        ("pytest --timeout=30", "pytest: error: unrecognized arguments: --timeout=30", "pytest"),
        ("git checkout -b a/b", "fatal: a branch named 'a/b' already exists", "git checkout a/b"),
        ("git mv a.md b.md", "fatal: not under version control, source=a.md", "mv a.md b.md"),
        ("cd web && npm test", "bash: cd: web: No such file or directory", "npm test"),
        ("gh pr list", "HTTP 401: Bad credentials", "env -u GH_TOKEN gh pr list"),
        ("uv run pytest", "error: Failed to fetch the index", ".venv/bin/python -m pytest"),
        ("npx jest src/a.test.ts", "SyntaxError: Cannot use import statement", "npx vitest run src/a.test.ts"),
        ("grep -r a --include=*.go", "zsh: no matches found: --include=*.go", "grep -r a --include='*.go'"),
        ("head a.txt", "head : The term 'head' is not recognized as the name of a cmdlet", "Get-Content a.txt"),
    ],
)
def test_the_difference_is_served(talk, failed, output, working):
    fix = talk.run(failed, output, 1).run("ls").run(working).served()
    assert case_text(fix).startswith(f"`{failed}` fails here; `{working}` works.")
    assert fits(fix.needs, failed, output)


@pytest.mark.parametrize(
    ("failed", "output", "later"),
    [
        ("task tests", NO_TASK, "task --list"),
        ("task tests", NO_TASK, "git status"),
        ("helm list --json", "Error: unknown flag: --json", "helm list --help"),
        ("pnpm exec mocha", 'ERR_PNPM_EXEC Command "mocha" not found', "pnpm ls mocha"),
        ("git fetch && git switch -c x", "git@host: Permission denied (publickey).", "git switch -c x"),
        ("git commit -m Add", "error: gpg failed to sign the data", "git commit --no-gpg-sign -m Add"),
        ("kubectl -n prod get pods", "Error from server (Forbidden): pods is forbidden", "kubectl -n dev get pods"),
        ("go test ./cart", WRONG_TOTAL, "go test ./bill"),
        ("go test ./cart", WRONG_TOTAL, "cd /srv/shop && go test ./cart"),
        ("python -c 'print(rows[0])'", "KeyError: 0", "python -c 'print(rows.keys())'"),
        ("cat docs/a.md", "cat: docs/a.md: No such file or directory", "cat docs/b.md"),
        ("shop show alpha", "Error: unknown item 'alpha'", "shop show beta"),
        ("shop import data/a.csv", "Error: row 3 is malformed", "git add data/a.csv"),
        ("docker ps", "failed to connect to the docker API: no such file or directory", "ssh web1 'docker ps'"),
    ],
)
def test_other_work_that_passes_is_no_correction(talk, failed, output, later):
    assert talk.run(failed, output, 1).run(later).served() is None


def test_the_next_try_shows_which_job_of_a_line_had_failed(talk):
    talk.run("shop export && shop report", "ValueError: unsupported locale setting", 1)
    fix = talk.run("shop export --locale C && shop report").served()
    assert (fix.wrong, fix.steps[0].text) == ("shop export", "shop export --locale C")


def test_a_try_that_is_refused_for_a_new_flag_got_past_nothing(talk):
    talk.run("shop sync --all", "ModuleNotFoundError: No module named 'yaml'", 1)
    assert talk.run("shop sync --all --quick", "error: unexpected argument '--quick' found", 2).served() is None


def test_a_scratch_file_written_meanwhile_does_not_hide_a_correction(talk):
    talk.run('git commit -m "a `b"', "bash: unexpected EOF while looking for matching quote", 2)
    assert talk.edit("/tmp/message.txt", "+a b").run("git commit -F /tmp/message.txt").served().wrong


def test_a_narrower_check_after_an_install_is_no_correction(talk):
    talk.run("uv run pytest", "error: Failed to spawn: `pytest`\n  Caused by: No such file or directory", 2)
    fix = talk.run("uv sync --extra dev").run("uv run pytest tests/unit").served()
    assert [step.text for step in fix.steps] == ["uv sync --extra dev"]


def test_a_build_in_the_line_of_the_check_is_the_fix(talk):
    talk.run("tsc", "src/a.ts(1,10): error TS2305: Module 'sdk' has no exported member 'pay'.", 2)
    assert "make sdk" in talk.run("make sdk && tsc").served().steps[0].text


def test_installing_a_subcommand_is_not_what_to_run_instead_of_it(talk):
    fix = talk.run("cargo watch", "error: no such command: `watch`", 101).run("cargo install cargo-watch").served()
    assert (fix.wrong, fix.steps[0].text) == ("", "cargo install cargo-watch")


def test_asking_to_leave_the_sandbox_is_the_fix(talk):
    talk.run("go build", "open /cache/go: operation not permitted", 1).run("go build", escalated=True)
    assert "escalated permissions" in talk.served().steps[0].text


def test_a_new_launcher_counts_although_files_were_edited_meanwhile(talk):
    talk.run("python3 -c 'import rich'", "ModuleNotFoundError: No module named 'rich'", 1).edit("notes.json", "+1")
    assert talk.run("uv run --with rich python3 -c 'import rich; rich.print(1)'").served().wrong


def test_a_remedy_is_served_without_the_work_that_was_then_repeated(talk):
    work = "git {0}add docs/plans/2026-03-02-refunds.md && git {0}commit -m '{1}'"
    talk.run(work.format("", "Add a plan"), "fatal: Unable to create '.git/index.lock': File exists.", 128)
    talk.run("rm .git/index.lock; " + work.format("-C /srv/shop ", "Add the plan"))
    assert [step.text for step in talk.served().steps] == ["rm .git/index.lock"]


def test_another_working_folder_is_the_fix(talk):
    talk.run("npm ci", "npm error enoent Could not read package.json", 1).run("npm ci", path="web")
    assert talk.served().steps[0].text == "cd web && npm ci"


def test_an_mcp_call_is_corrected_like_a_command(talk):
    talk.mcp('{"team": "Sales", "title": "Slow"}', "team must be a key, not a name", "failed")
    assert '"team": "SAL"' in talk.mcp('{"team": "SAL", "title": "Slow"}', "{}", "ok").served().steps[0].text


def test_a_background_run_that_still_fails_verifies_nothing(talk):
    talk.run("go test", WRONG_TOTAL, 1).edit("cart.go", "+total++").run("go test", WRONG_TOTAL, background=True)
    assert talk.served() is None
    assert talk.edit("cart.go", "+total += 2").run("go test", "ok", background=True).served()


def test_a_file_that_is_found_elsewhere_is_told_for_that_file_only(talk):
    gone = "cat: /srv/a/deploy/NOTES.md: No such file or directory"
    fix = talk.run("cat /srv/a/deploy/NOTES.md", gone, 1).run("cat /opt/deploy/NOTES.md").served()
    assert fits(fix.needs, "head /srv/a/deploy/NOTES.md", gone)
    assert not fits(fix.needs, "cat /srv/b/NOTES.md", "cat: /srv/b/NOTES.md: No such file or directory")


def test_a_step_keeps_only_what_does_the_work(talk):
    talk.run("ruff check", "zsh: command not found: ruff", 127)
    talk.run("sed -n 1,9p pyproject.toml && uv --version && uv tool install ruff 2>&1 | tail -3").run("ruff check")
    assert [step.text for step in talk.served().steps] == ["uv tool install ruff"]


def test_a_long_diff_keeps_the_call_that_fixed_it(talk):
    opening = [f"+# step {number} of the setup" for number in range(20)]
    talk.run("python app.py", "RuntimeError: the registry is not initialised", 1)
    talk.edit("app.py", "\n".join(["+from shop import registry", *opening, "+registry.initialise()"]))
    assert "registry.initialise()" in talk.run("python app.py").served().steps[0].text


def test_what_the_agent_said_stays_with_its_own_failure(talk):
    talk.run("ruff check", "zsh: command not found: ruff", 127).run("tsc", "a.ts(1,1): error TS2304: no 'price'", 2)
    talk.say("The price import is missing.").run("uv tool install ruff").run("ruff check")
    assert talk.served().explanation == ""


@pytest.mark.parametrize(
    "lead_up",
    [
        lambda talk: talk.edit("cart/cart_test.go", "+func TestTotal(t *testing.T) {"),
        lambda talk: talk.say("Now I confirm that the test fails:"),
    ],
)
def test_a_test_that_was_meant_to_fail_is_no_failure(talk, lead_up):
    lead_up(talk).run("go test", WRONG_TOTAL, 1).edit("cart/cart.go", "+total = 9").run("go test")
    assert talk.known() == []


def test_an_error_path_that_works_is_no_case(talk):
    talk.run("./report --format yml", "error: invalid value 'yml'", 2).say("It correctly rejects the value.")
    assert talk.run("./report --format yaml").served() is None


def test_polling_a_status_is_no_failure(talk):
    assert (
        talk.run("gh pr checks 7", "lint\tpending\t0\thttps://ci.example/1\ntest\tfail\t9s\thttps://ci", 8).known()
        == []
    )
