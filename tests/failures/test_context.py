from datetime import timedelta

import pytest
from support.catalog import SKILLS, write
from support.transcripts import START, ClaudeCode, Codex, Pi

from hardwon import signature
from hardwon.catalog.context import context
from hardwon.errors import HardwonError
from hardwon.failures.context import feedback, recurring
from hardwon.failures.context_text import render
from hardwon.failures.events import EXPLANATION
from hardwon.failures.hints import hints
from hardwon.gate.notes import correct, remember
from hardwon.ingest.run import ingest
from hardwon.sources.manage import add_source, reference_block
from hardwon.store.store import Access
from hardwon.text.plain import count_tokens
from hardwon.upkeep.forget import forget, plan_forget

INSTALL = "pip install boto3"


def missing(module, folder="/home/dev/shop"):
    frame = f'  File "{folder}/app.py", line 3, in <module>\n    import {module}'
    return f"Traceback (most recent call last):\n{frame}\nModuleNotFoundError: No module named '{module}'"


def attempt(day, *commands, works=True, agent=ClaudeCode):
    talk = (
        agent(f"day {day}", START + timedelta(days=day)).user("Start it.").shell("python app.py", missing("boto3"), 1)
    )
    for command in commands:
        talk.shell(command)
    return talk.shell("python app.py", "started") if works else talk.shell("python app.py", missing("boto3"), 1)


def others():
    talk = ClaudeCode("others").shell("docker compose up", "Error: bind 0.0.0.0:5432: address already in use", 1)
    talk.shell("sudo systemctl stop postgresql").shell("docker compose up", "up")
    talk.shell("./run.sh", "bash: ./run.sh: Permission denied", 126)
    return talk.shell("chmod +x run.sh").shell("./run.sh", "done")


@pytest.fixture
def learn(store, tmp_path):
    def learn(*talks, project="shop", embed=False):
        return ingest(store, [talk.write(tmp_path / project) for talk in talks], project=project, embed=embed)

    return learn


def steps(answer):
    return [[step.text for step in fix.steps] for fix in answer.cases]


def test_the_same_failure_gets_its_fix_without_the_model(store, learn, tmp_path):
    learn(attempt(0, INSTALL).agent("The new virtualenv lacked boto3."))
    store.embedder = object()
    answer = context(store, missing("boto3", "/srv/build-77"), command="python3 app.py", exit_code=1)
    (fix,) = answer.cases
    assert (answer.tier, steps(answer), fix.project) == (1, [[INSTALL]], "shop")
    assert fix.explanation == "The new virtualenv lacked boto3."
    assert fix.source.path.startswith(str(tmp_path))
    assert fix.source.line == 3


def test_a_near_miss_is_only_similar_and_a_stranger_gets_nothing(store, learn):
    learn(attempt(0, INSTALL), others(), embed=True)
    near = context(store, missing("botocore"), command="python app.py", exit_code=1)
    assert (near.tier, steps(near)) == (2, [[INSTALL]])
    assert "only similar" in render(near)
    assert (
        context(store, "error[E0382]: borrow of moved value: `cart`", command="cargo build", exit_code=101).tier is None
    )
    assert context(store, "the invoice shows the wrong currency").tier is None


@pytest.mark.parametrize(
    ("words", "fix"),
    [
        ("the app dies importing the AWS SDK", INSTALL),
        ("containers will not start because something else has the port", "sudo systemctl stop postgresql"),
        ("I am not allowed to execute the script", "chmod +x run.sh"),
    ],
)
def test_plain_words_find_the_case(store, learn, words, fix):
    learn(attempt(0, INSTALL), others(), embed=True)
    assert steps(context(store, words))[0] == [fix]


def test_a_partial_paste_finds_the_case_by_its_words_alone(store, learn):
    learn(attempt(0, INSTALL), others())
    assert steps(context(store, "module named 'boto3'")) == [[INSTALL]]


def test_a_success_gets_nothing_however_alarming(store, learn):
    learn(attempt(0, INSTALL))
    assert context(store, missing("boto3"), command="cat old.log", exit_code=0).tier is None
    assert context(store, "Collecting boto3\nDownloading boto3\nInstalling module boto3\nDone: boto3").tier is None


def test_a_note_about_the_failure_is_offered_as_related(store, learn):
    learn(others())
    remember(store, "The staging database refuses connections unless the VPN is up.", project="shop")
    answer = context(store, "staging database refuses connections")
    assert answer.tier == 2
    assert "VPN" in answer.evidence[0].text


def test_the_same_tool_with_another_trouble_is_not_similar(store, learn):
    talk = ClaudeCode().shell("pytest", "E   fixture 'clock' not found\n1 error", 1)
    learn(talk.shell("pip install pytest-clock").shell("pytest", "4 passed"), others(), embed=True)
    assert context(store, "the tests are slow").tier is None
    assert context(store, "the tests cannot find a fixture").tier == 2


def test_a_skill_that_clearly_fits_is_offered_unless_the_fix_is_known(store, learn, tmp_path):
    add_source(store, "skills", {"type": "catalog", "path": str(write(tmp_path / "skills", SKILLS))})
    error = "error: the alembic database schema migration failed"
    answer = context(store, error, command="alembic upgrade head", exit_code=1)
    assert (answer.tier, [skill.name for skill in answer.skills]) == (2, ["migrations"])
    assert "migrations/SKILL.md" in render(answer).replace("\\", "/")
    assert context(store, missing("boto3")).tier is None

    learn(ClaudeCode().shell("./migrate", error, 1).shell("createdb shop").shell("./migrate", "done"))
    known = context(store, error)
    assert (known.tier, known.skills) == (1, ())


def test_a_pasted_error_finds_the_page_about_its_subject(store, tmp_path):
    pages = {
        "retire.md": "# fleet retire\n\nRetires a van. A van with parcels on board is kept unless --unload is given.",
        "paint.md": "# fleet paint\n\nChanges the colour of a van.",
    }
    add_source(store, "fleet", reference_block(str(write(tmp_path / "docs", pages))))
    error = "error: unable to retire van-7x, aborting: parcels on board"
    for answer in (context(store, error), context(store, error, command="fleet retire van-7x", exit_code=1)):
        assert answer.tier == 3
        assert answer.references[0].source.path.endswith("retire.md")


def test_a_fix_counts_its_outcomes_across_agents_and_sinks_when_it_stops_working(store, learn):
    learn(attempt(0, INSTALL), attempt(1, "cd /srv", INSTALL + " 2>&1 | tail -1", agent=Codex))
    (fix,) = context(store, missing("boto3")).cases
    assert (fix.worked, fix.failed) == (2, 0)

    learn(attempt(2, INSTALL, works=False, agent=Pi), attempt(3, INSTALL, works=False))
    sunk = context(store, missing("boto3"))
    assert (sunk.tier, sunk.cases[0].failed) == (2, 2)
    assert "stopped working" in render(sunk)
    assert "only similar" not in render(sunk)

    learn(attempt(4, "uv sync"))
    assert steps(context(store, missing("boto3"))) == [["uv sync"]]
    served = [node.text for node in store.records.nodes(kind="case") if node.details["served"]]
    assert len(served) == 1
    assert "uv sync" in served[0]


def test_feedback_sinks_and_raises_a_fix_and_outlasts_a_rebuild(store, learn):
    learn(attempt(0, INSTALL))
    case = context(store, missing("boto3")).cases[0].id
    assert feedback(store, case[:8], worked=False).doubt
    assert context(store, missing("boto3")).tier == 2
    feedback(store, case, worked=True)
    store.rebuild()
    answer = context(store, missing("boto3"))
    assert (answer.tier, answer.cases[0].worked, answer.cases[0].failed) == (1, 2, 1)


def test_feedback_is_only_for_cases(store):
    note = remember(store, "Deploys happen on Tuesdays.", project="shop")
    with pytest.raises(HardwonError, match="is no case"):
        feedback(store, note.id, worked=True)


def test_a_corrected_case_is_no_longer_served(store, learn):
    learn(attempt(0, INSTALL))
    correct(store, context(store, missing("boto3")).cases[0].id, "Never use pip here: run uv sync.")
    answer = context(store, missing("boto3"))
    assert answer.tier == 2
    assert "run uv sync" in answer.cases[0].doubt


def test_a_forgotten_case_goes_with_its_repeats_and_its_explanation(store, learn):
    learn(attempt(0, INSTALL).agent("The zebra virtualenv lacked boto3."), attempt(1, INSTALL))
    forget(store, plan_forget(store, ids=[context(store, missing("boto3")).cases[0].id]))
    assert context(store, missing("boto3")).cases == ()
    assert store.records.count_events(EXPLANATION) == 0


def test_a_forgotten_case_takes_the_remedy_that_it_replaced(store, learn):
    talk = ClaudeCode().shell("python app.py", missing("boto3"), 1).shell(INSTALL).agent("Once more.")
    learn(talk.shell("python app.py", "started"))
    (fix,) = context(store, missing("boto3")).cases
    assert fix.passed
    forget(store, plan_forget(store, ids=[fix.id]))
    assert context(store, missing("boto3")).cases == ()


def test_a_fix_that_arrives_after_the_first_ingest_is_found(store, learn):
    talk = ClaudeCode().user("Start it.").shell("python app.py", missing("boto3"), 1).agent("Shall I go on?")
    assert learn(talk).cases == 0
    assert learn(talk.user("Yes.").shell(INSTALL).shell("python app.py", "started")).cases == 1
    assert learn(talk.agent("The new virtualenv lacked boto3.")).cases == 0
    (fix,) = context(store, missing("boto3")).cases
    assert (fix.worked, fix.explanation) == (1, "The new virtualenv lacked boto3.")


def test_cases_are_signed_again_when_the_signer_changes(store, learn, monkeypatch):
    with monkeypatch.context() as older:
        sign = signature.sign
        older.setattr(signature, "VERSION", signature.VERSION - 1)

        def older_sign(*given, **options):
            found = sign(*given, **options)
            return found._replace(signature=found.signature and "0")

        older.setattr(signature, "sign", older_sign)
        learn(attempt(0, INSTALL))
    assert context(store, missing("boto3")).tier != 1
    store.rebuild()
    assert context(store, missing("boto3")).tier == 1


def test_projects_are_kept_apart_or_ranked(store, learn):
    learn(attempt(0, INSTALL))
    learn(attempt(1, "uv sync"), project="bank")
    shop = store.records.projects().find("shop")
    assert steps(context(store, missing("boto3"), project="bank")) == [["uv sync"]]
    assert steps(context(store, missing("boto3"), prefer=shop)) == [[INSTALL], ["uv sync"]]
    restricted = store.restricted(Access(read=frozenset({shop})))
    assert steps(context(restricted, missing("boto3"))) == [[INSTALL]]
    assert steps(context(restricted, "module named boto3")) == [[INSTALL]]


def test_of_equally_proven_fixes_the_one_for_the_same_file_comes_first(store, learn):
    def error(name):
        return f"src/{name}.ts(4,2): error TS2304: Cannot find name 'price'."

    for day, name in enumerate(("cart", "bill")):
        talk = ClaudeCode(name, START + timedelta(days=day)).shell("tsc", error(name), 2)
        learn(talk.edit(f"src/{name}.ts", "a", "let price").shell("tsc"))
    for name in ("cart", "bill"):
        assert steps(context(store, error(name)))[0][0].startswith(f"src/{name}.ts")


@pytest.mark.parametrize("budget", [100, 150, 300, 1200])
def test_the_answer_fits_its_budget(store, learn, budget):
    talk = ClaudeCode().shell("python app.py", missing("boto3"), 1)
    for number in range(6):
        talk.edit(f"app/part{number}.py", "a", "\n".join(f"import boto3 as {'n' * 90}{line}" for line in range(20)))
    learn(talk.shell("python app.py", "started"))
    answer = context(store, missing("boto3"), budget=budget)
    assert answer.tier == 1
    assert budget / 3 < count_tokens(render(answer)) <= budget
    assert len(store.records.node(answer.cases[0].id).text) <= 1500


def test_failures_that_keep_coming_back_are_listed_fixed_or_not(store, learn):
    learn(attempt(0, "uv sync", works=False), attempt(1, "uv lock", works=False), others())
    (failure,) = recurring(store)
    assert (failure.seen, failure.conversations, failure.cases) == (4, 2, ())
    assert len(recurring(store, at_least=1)) == 3


def test_a_harmful_fix_is_withheld_from_hooks_and_from_other_places(store, learn):
    error = "Error: P3009 migrate found failed migrations in the target database"
    talk = ClaudeCode().shell("prisma migrate deploy", error, 1).shell("prisma migrate reset --force")
    learn(talk.shell("prisma migrate deploy", "done"), attempt(0, INSTALL))
    assert "ask the user first" in render(context(store, error, command="prisma migrate deploy", exit_code=1))
    assert not context(store, error, command="DATABASE_URL=$PROD prisma migrate deploy", exit_code=1).cases
    assert not context(store, "prisma found failed migrations").cases
    (hint,) = hints(store.records, store.records.projects().find("shop"))
    assert INSTALL in hint.text


def test_what_was_said_leads_when_it_fits_better_than_any_case(store, learn):
    learn(others(), embed=True)
    remember(store, "The containers do not start on Mondays because the VPN certificate is renewed.", project="shop")
    answer = context(store, "the containers do not start on Mondays")
    assert answer.lead == "evidence"
    assert "VPN" in render(answer)[:200]
    assert context(store, "the port is taken by another process").lead == "cases"
