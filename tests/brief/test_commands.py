from datetime import UTC, datetime

import pytest
from support.history import learn, on_disk
from support.transcripts import ClaudeCode, Codex

from hardwon.brief.show import brief


def ran(*commands, month=3, agent=ClaudeCode):
    talk = agent(f"month{month}", datetime(2026, month, 1, tzinfo=UTC)).user("Go on.")
    for command in commands:
        talk.shell(*command) if isinstance(command, tuple) else talk.shell(command, "ok")
    return talk


@pytest.fixture
def commands(store, tmp_path):
    def after(*talks):
        learn(store, tmp_path, *talks)
        return [point.text.partition(" (passed")[0] for point in brief(store, "shop").points if point.kind == "command"]

    return after


@pytest.mark.parametrize(
    ("runs", "line"),
    [
        (
            ["uv run pytest tests/unit/test_a.py::test_b -x 2>&1 | tail -5", "uv run pytest -k slow"],
            "Test: `uv run pytest`",
        ),
        (["cd /home/dev/shop/web && CI=1 timeout 60 pnpm test -- --grep cart"], "Test: `cd web && CI=1 pnpm test`"),
        (["cd web", "npm run lint"], "Lint: `cd web && npm run lint`"),
        (["go test ./cart/tax -run TestVat -v", "go test ./..."], "Test: `go test ./...`"),
        (["source .venv/bin/activate && pytest"], "Test: `source .venv/bin/activate && pytest`"),
        (["./gradlew build"], "Build: `./gradlew build`"),
        (["make"], "Build: `make`"),
        (["zigzag run fmt:all"], "Format: `zigzag run fmt:all`"),
        (["wibble --workspace api test"], "Test: `wibble --workspace api test`"),
        (["docker compose exec web rspec"], "Test: `docker compose exec web rspec`"),
        (["gofmt -l cart/tax.go"], "Format: `gofmt -l <path>`"),
    ],
)
def test_a_command_is_told_in_the_plainest_form_that_passed(commands, runs, line):
    assert commands(ran(*runs)) == [line]


@pytest.mark.parametrize(
    "run",
    [
        ("npm test", "1 failing", 1),
        ("pytest | tail -3", "FAILED tests/test_a.py::test_b - assert 1 == 2\n=== 1 failed in 0.1s ==="),
        "grep -rn test src",
        "git checkout test",
        "pytest --version",
        "cd /tmp/other && make test",
        "npm ci",
        "docker compose --profile dev logs web",
        "frobnicate all",
    ],
)
def test_what_failed_only_looked_or_ran_elsewhere_is_not(commands, run):
    assert commands(ran(run)) == []


def test_an_unnamed_command_counts_once_it_comes_up_in_several_conversations(commands):
    assert commands(ran("frobnicate all", "frobnicate all"), ran("frobnicate all", month=4)) == [
        "Often run: `frobnicate all`"
    ]


def test_a_newer_habit_replaces_an_older_one_but_one_try_does_not(commands):
    assert commands(ran(*["npm test"] * 6, month=1), ran("pnpm test", month=2)) == ["Test: `npm test`"]
    assert commands(ran("pnpm test", month=3, agent=Codex)) == ["Test: `pnpm test`"]


def test_a_command_says_how_often_and_when_and_is_found_dropped_and_forgotten(store, mem, home, tmp_path):
    learn(
        store, tmp_path, ran("okapi test", "okapi test", month=1), ran("okapi test", "okapi build", month=2), embed=True
    )
    point = mem.json("brief", "-p", "shop")["points"][0]
    assert point["text"] == "Test: `okapi test` (passed 3 times, last 2026-02-01)"
    assert mem.json("query", "How do I run the tests here?", "-p", "shop")["hits"][0]["id"] == point["id"]
    mem("drop", point["id"])
    assert "okapi test" not in mem("brief", "-p", "shop").stdout
    mem("drop", point["id"], "--undo")
    assert "okapi test" in mem("brief", "-p", "shop").stdout
    mem("forget", "--match", "okapi", "--yes")
    assert on_disk(home, "okapi") == []
