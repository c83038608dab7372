import msgspec
import pytest
from support.transcripts import AGENTS, ClaudeCode

from hardwon.agents.transcripts.reader import open_transcript
from hardwon.failures.mining.miner import PATIENCE, CaseMiner
from hardwon.failures.types import Case

NO_YAML = "Traceback (most recent call last):\n  File \"app.py\", line 1\nModuleNotFoundError: No module named 'yaml'"
WRONG_TOTAL = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:12: total is 7, want 9\nFAIL\nFAIL\tshop/cart\t0.1s"
NO_PRICE = "src/cart.ts(4,2): error TS2304: Cannot find name 'price'."
NO_TAX = "src/bill.ts(9,1): error TS2304: Cannot find name 'taxRate'."


@pytest.fixture
def mine(tmp_path):
    def findings(talk):
        miner = CaseMiner()
        return [found for turn in open_transcript(talk.write(tmp_path)).turns() for found in miner.feed(turn)]

    return findings


@pytest.fixture
def cases(mine):
    return lambda talk: [msgspec.convert(found.data, Case) for found in mine(talk) if found.type == "case"]


def heads(case):
    return [step.text.partition("\n")[0] for step in case.steps]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_case_holds_what_changed_something_and_not_the_looking_around(cases, agent):
    talk = agent().user("Run it.").shell("python app.py", NO_YAML, 1)
    talk.shell("grep -rn yaml requirements.txt", "", 1).read("app.py", "import yaml").shell("git status --short")
    talk.agent("The yaml module is missing because requirements.txt never listed it. Let me add it.")
    talk.edit("requirements.txt", "flask", "flask\npyyaml").shell("pip install -r requirements.txt")
    (case,) = cases(talk.shell("pip list").shell("python app.py", "started"))
    assert heads(case) == ["requirements.txt", "pip install -r requirements.txt"]
    assert "+ pyyaml" in case.steps[0].text
    assert (case.check, case.passed, case.doubt) == ("python app.py", True, "")
    assert case.diagnosis == "The yaml module is missing because requirements.txt never listed it."


def test_an_attempt_that_did_not_work_is_recorded_as_tried_and_is_no_step(mine):
    talk = ClaudeCode().shell("python app.py", NO_YAML, 1).shell("pip install ruamel.yaml")
    talk.shell("python app.py", NO_YAML, 1).shell("pip install pyyaml").shell("python app.py", "started")
    _, again, case = mine(talk)
    assert again.data["tried"] == [{"kind": "command", "text": "pip install ruamel.yaml"}]
    assert case.data["steps"] == [{"kind": "command", "text": "pip install pyyaml"}]


def test_a_failure_behind_tail_is_noticed_and_is_no_pass(cases):
    talk = ClaudeCode().shell("go test ./... | tail -9", WRONG_TOTAL).edit("cart/tax.go", "a", "b")
    talk.shell("go test ./... | tail -5", WRONG_TOTAL).edit("cart/cart.go", "total := 7", "total := 9")
    (case,) = cases(talk.shell("go test ./... | tail -5", "ok  \tshop/cart\t0.1s"))
    assert heads(case) == ["cart/cart.go"]


@pytest.mark.parametrize(
    ("failed", "output", "corrected"),
    [
        ("pytest", "bash: pytest: command not found", "source .venv/bin/activate && pytest"),
        ("go version", "zsh:1: command not found: go", "mise exec -- go test ./..."),
        ("python app.py", "sh: 1: python: not found", "python3 app.py"),
        ("npm run lint", 'npm error Missing script: "lint"', "cd web && npm run lint"),
        ("helm list --json", "Error: unknown flag: --json", "helm list -o json"),
        ("pytest tests/cart.py", "ERROR: file or directory not found: tests/cart.py", "pytest api/tests/cart.py"),
        ("proxy make all", "error: unrecognized subcommand 'make'", "make all"),
        ("go test ./...", WRONG_TOTAL, "TZ=UTC go test ./..."),
        ("grep -oP 'v\\d+' notes", "grep: invalid option -- P", "grep -oE 'v[0-9]+' notes"),
        ("jq '.rows[].id' a.json", "jq: error (at a.json:1): Cannot iterate over null", "jq '.rows[]?.id' a.json"),
        ("git commit -m Add", "error: files were modified by this hook", "git add -u && git commit -m Add"),
        ("black --check .", "error: would reformat cart.py", "black ."),
    ],
)
def test_a_command_put_right_is_the_fix(cases, failed, output, corrected):
    (case,) = cases(ClaudeCode().shell(failed, output, 1).shell("ls").shell(corrected, "fine"))
    assert (heads(case), case.doubt) == ([corrected], "")


@pytest.mark.parametrize(
    "later",
    [
        "go test ./bill",
        "go test ./cart -run TestDiscount",
        "go vet ./cart",
        "cd ../other && go test ./cart",
        "go test ./cart | grep Discount",
        "go test ./cart | wc -l",
        "go test -exec=true ./cart",
    ],
)
def test_a_run_that_could_not_have_shown_the_failure_proves_nothing(cases, later):
    talk = ClaudeCode().shell("cd /srv/shop && go test ./cart", WRONG_TOTAL, 1).edit("cart/cart.go", "7", "9")
    assert cases(talk.shell(later, "4")) == []
    assert len(cases(talk.shell("go test ./... -run TestTotal -v", "ok"))) == 1


def test_a_test_that_needs_a_switch_is_not_passed_without_it(cases):
    talk = ClaudeCode().shell("E2E=1 go test ./cart", WRONG_TOTAL, 1).edit("cart/cart.go", "7", "9")
    assert cases(talk.shell("go test ./cart", "ok")) == []


def test_a_bare_retry_is_flakiness_and_later_work_is_not_its_fix(cases):
    talk = ClaudeCode().shell("go test ./cart", WRONG_TOTAL, 1).shell("go test ./cart -v -count=1", "ok")
    assert cases(talk.edit("cart/cart.go", "7", "9").shell("go test ./cart", "ok")) == []


def test_skipping_the_hook_is_no_fix_but_passing_the_hooks_own_check_is(cases):
    talk = (
        ClaudeCode().shell("git commit -m Add", f"$ tsc --noEmit\n{NO_PRICE}", 1).edit("src/cart.ts", "a", "let price")
    )
    assert cases(talk.shell("git commit --no-verify -m Add", "1 file changed")) == []
    (case,) = cases(talk.shell("bun run typecheck", "$ tsc --noEmit"))
    assert case.check == "bun run typecheck"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep -rn price src", ""),
        ("ls dist", "ls: cannot access 'dist': No such file or directory"),
        ("cat crash.log", NO_YAML),
        ("./tool --help", "usage: tool [flags]\nerror: flag: help requested"),
        ("go vet ./...; grep x a", "grep: a: No such file or directory"),
    ],
)
def test_looking_around_never_fails(mine, command, output):
    assert mine(ClaudeCode().shell(command, output, 1).shell("mkdir dist").shell(command, "found")) == []


def test_what_was_refused_neither_fails_nor_fixes(cases):
    refusal = "The user doesn't want to proceed with this tool use."
    talk = ClaudeCode().shell("python app.py", NO_YAML, 1).tool("Bash", {"command": "pip install x"}, refusal, True)
    assert cases(talk.shell("python app.py", "started")) == []


@pytest.mark.parametrize(
    ("output", "path", "old", "new", "doubt"),
    [
        (WRONG_TOTAL, "cart/cart_test.go", "func TestTotal(t *testing.T) {\n}", "", "removed or skipped"),
        (WRONG_TOTAL, "cart/cart_test.go", "c := New()", 't.Skip("later")\nc := New()', "removed or skipped"),
        ("dial tcp 10.0.0.9:5432: connection refused", "cart/cart.go", "a", "b", "outside"),
    ],
)
def test_steps_that_cannot_have_fixed_it_are_doubted(cases, output, path, old, new, doubt):
    (case,) = cases(ClaudeCode().shell("go test ./...", output, 1).edit(path, old, new).shell("go test ./...", "ok"))
    assert doubt in case.doubt


def test_unrelated_work_after_a_new_request_is_doubted(cases):
    talk = ClaudeCode().shell("go test ./...", WRONG_TOTAL, 1).user("Leave that. Make the logo blue.")
    (case,) = cases(talk.edit("web/logo.css", "red", "blue").shell("go test ./...", "ok"))
    assert case.doubt


def test_getting_past_an_error_fixes_it_unless_it_comes_back(mine):
    talk = ClaudeCode().shell("tsc", NO_PRICE, 2).edit("src/cart.ts", "a", "let price").shell("tsc", NO_TAX, 2)
    (case,) = [found for found in mine(talk) if found.type == "case"]
    assert case.data["passed"] is False
    assert mine(talk.edit("src/bill.ts", "a", "b").shell("tsc", NO_PRICE, 2))[3].data["refutes"] == [case.id]


def test_a_build_error_that_hides_a_failing_test_does_not_fix_it(cases):
    talk = ClaudeCode().shell("go test ./...", WRONG_TOTAL, 1).edit("cart/cart.go", "7", "nine")
    assert (
        cases(talk.shell("go test ./...", "cart/cart.go:3:9: undefined: nine\nFAIL\tshop/cart [build failed]", 1)) == []
    )


def test_a_merge_conflict_is_fixed_by_concluding_the_merge(cases):
    talk = ClaudeCode().shell("git push", " ! [rejected] main -> main (fetch first)", 1)
    talk.shell("git pull --rebase", "CONFLICT (content): Merge conflict in uv.lock", 1).shell("uv lock")
    conflict, push = cases(talk.shell("git add uv.lock && git rebase --continue").shell("git push"))
    assert heads(conflict) == ["uv lock", "git add uv.lock && git rebase --continue"]
    assert heads(push) == ["git pull --rebase", *heads(conflict)]


def test_of_many_changes_those_that_name_the_error_are_kept(cases):
    talk = ClaudeCode().shell("tsc", NO_PRICE, 2)
    for number in range(12):
        talk.edit(f"src/page{number}.ts", "a", "b").edit("README.md", "a", "b").shell("prettier --write src")
    filler = [f"const v{number} = 0" for number in range(80)]
    talk.edit("/home/dev/shop/src/cart.ts", "a", "\n".join([*filler, "const price = 1", *filler]))
    (case,) = cases(talk.shell("tsc"))
    assert len(case.steps) <= 4
    assert heads(case)[-1] == "src/cart.ts"
    assert "+ const price = 1" in case.steps[-1].text
    assert case.steps[-1].text.count("\n") < 16


def test_a_secret_is_not_cut_in_half(cases):
    secret = "ghp_" + "aB3dE5" * 6
    talk = ClaudeCode().shell("tsc", NO_PRICE, 2).edit("src/cart.ts", "a", "x" * 180 + f"='{secret}'")
    assert secret[:10] not in cases(talk.shell("tsc"))[0].steps[0].text


def test_every_turn_that_a_case_quotes_is_a_source(mine, tmp_path):
    talk = ClaudeCode().shell("python app.py", NO_YAML, 1).shell("ls").agent("The yaml module is missing.")
    talk.shell("pip install pyyaml").shell("python app.py", "started").agent("PyYAML provides the yaml module.")
    _, case, explanation = mine(talk)
    failure, _, diagnosis, step, check, remark = (turn.id for turn in open_transcript(talk.write(tmp_path)).turns())
    assert case.sources[0] == failure
    assert set(case.sources) == {failure, diagnosis, step, check}
    assert explanation.sources == (failure, remark, case.id)


def test_feeding_again_from_resume_after_any_turn_finds_the_same(mine, tmp_path):
    talk = ClaudeCode().shell("tsc", NO_PRICE, 2).shell("python app.py", NO_YAML, 1).shell("npm i")
    talk.shell("npm run build", NO_PRICE, 2).edit("src/cart.ts", "a", "let price").shell("tsc", NO_TAX, 2)
    talk.shell("pip install pyyaml").shell("python app.py", "ok").agent("PyYAML provides the yaml module.")
    talk.edit("src/bill.ts", "a", "let taxRate").shell("tsc")
    whole = {found.id: found for found in mine(talk)}
    turns = list(open_transcript(talk.write(tmp_path)).turns())
    assert [found.type for found in whole.values()].count("case") == 3
    for cut in range(1, len(turns)):
        first, second, logged = CaseMiner(), CaseMiner(), {}
        found = [found for turn in turns[:cut] for found in first.feed(turn)]
        start = (first.resume or turns[cut].resume).offset
        found += [found for turn in turns if turn.resume.offset >= start for found in second.feed(turn)]
        for finding in found:
            logged.setdefault(finding.id, finding)
        assert logged == whole


def test_a_failure_left_behind_stops_holding_the_reader_back(tmp_path):
    talk = ClaudeCode().shell("tsc", NO_PRICE, 2)
    for _ in range(PATIENCE + 1):
        talk.shell("ls")
    miner, held = CaseMiner(), []
    for turn in open_transcript(talk.write(tmp_path)).turns():
        miner.feed(turn)
        held.append(miner.resume is not None)
    assert held == [True] * (PATIENCE + 1) + [False]


def test_of_several_jobs_the_one_that_the_output_names_must_pass(cases):
    talk = ClaudeCode().shell("npm run lint && npm run docs", f"> shop@1.0.0 lint\n{NO_PRICE}", 1)
    assert cases(talk.edit("src/cart.ts", "a", "let price").shell("npm run docs")) == []
    assert len(cases(talk.shell("npm run lint"))) == 1
