import json
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support.history import files, learn, on_disk, said, texts, working_day
from support.model_server import configure, model_server
from support.transcripts import ClaudeCode

from hardwon.catalog.drafts.document import VALID_NAME, Outline, skill_text
from hardwon.catalog.drafts.drafting import accept_skill, draft_skill
from hardwon.catalog.skills import match_skills
from hardwon.errors import HardwonError
from hardwon.gate.notes import remember
from hardwon.upkeep.forget import forget, plan_forget
from hardwon.upkeep.verify import verify

RELEASE = "To release, run `make dist` and then upload the wheel with `twine upload`."
CAUSE = "The root cause is that the importer reads timestamps as local time, because `parse_date` drops the zone."
TASK = "release shop with twine upload"


def drafted(store, *notes, standing="procedures", project="shop", **options):
    for note in notes or [RELEASE]:
        remember(store, note, project=project, standing=standing)
    return draft_skill(store, standing, project=project, **options)


def frontmatter(text):
    return YAML(typ="safe").load(text.split("\n---\n")[0])


def test_a_draft_is_matched_only_once_accepted_and_survives_a_rebuild(store, open_store):
    draft = drafted(store)
    file = Path(draft.path)
    assert file == store.home / "vault" / "skills" / "_drafts" / "shop-procedures" / "SKILL.md"
    written = file.read_text(encoding="utf-8")
    assert frontmatter(written)["name"] == "shop-procedures" and "twine upload" in frontmatter(written)["description"]
    assert f"1. {RELEASE}" in written and next(store.records.nodes(level="L0")).id[:8] in written
    assert match_skills(store, TASK).skills == []

    store.close()
    for projection in ("vault", "index"):
        shutil.rmtree(store.home / projection)
    store = open_store(store.home)
    assert verify(store).ok and file.read_text(encoding="utf-8") == written

    accepted = accept_skill(store, draft.name)
    assert accepted.paths == [str(Path.home() / d / "skills" / draft.name / "SKILL.md") for d in (".agents", ".claude")]
    assert {Path(path).read_text(encoding="utf-8") for path in accepted.paths} == {draft.text}
    assert [hit.path for hit in match_skills(store, TASK).skills] == accepted.paths[:1]


@pytest.mark.parametrize("stage", ["no draft", "drafted", "accepted elsewhere"])
def test_an_agent_that_repeats_a_draft_gives_no_evidence(store, tmp_path, open_store, stage):
    if stage == "drafted":
        drafted(store, CAUSE, standing="root-causes")
    elif stage == "accepted elsewhere":
        from hardwon.sources.manage import add_source

        other = open_store(tmp_path / "other")
        accept_skill(other, drafted(other, CAUSE, standing="root-causes").name, [tmp_path / "skills"])
        add_source(store, "skills", {"type": "skills", "path": str(tmp_path / "skills")}, embed=False)
    learn(store, tmp_path / "talks", ClaudeCode().user("Why?").agent(CAUSE).user("Thanks."))
    assert bool(list(store.records.nodes(kind="evidence"))) == (stage == "no draft")


def test_a_case_becomes_its_steps_and_its_check(store, tmp_path):
    learn(store, tmp_path / "talks", working_day())
    [case] = store.records.nodes(kind="case")
    text = draft_skill(store, case.id[:8]).text
    assert "No module named 'yaml'" in frontmatter(text)["description"]
    steps, provenance = text.split("## Steps")[1].split("## Provenance")
    assert steps.index("pip install pyyaml") < steps.index("python run.py")
    assert f"line {case.source.line}" in provenance and "worked once" in provenance


def test_a_dry_run_stores_nothing(store):
    remember(store, RELEASE, project="shop", standing="procedures")
    before = files(store.home / "log") | files(store.home / "vault")
    assert RELEASE in draft_skill(store, "procedures", project="shop", dry_run=True).text
    assert files(store.home / "log") | files(store.home / "vault") == before


def test_accepting_overwrites_nothing_and_writes_all_or_none(store, tmp_path):
    name, own = drafted(store).name, tmp_path / "b" / "shop-procedures" / "SKILL.md"
    own.parent.mkdir(parents=True)
    own.write_text("mine", encoding="utf-8")
    with pytest.raises(HardwonError, match="exists"):
        accept_skill(store, name, [tmp_path / "a", tmp_path / "b"])
    assert own.read_text(encoding="utf-8") == "mine" and not (tmp_path / "a").exists()
    assert accept_skill(store, name, [tmp_path / "a"]) == accept_skill(store, name, [tmp_path / "a"])


def test_edits_to_a_draft_are_what_is_accepted(store, tmp_path):
    draft = drafted(store)
    Path(draft.path).write_bytes(Path(draft.path).read_bytes().replace(b"the wheel", b"the sdist"))
    [path] = accept_skill(store, draft.name, [tmp_path / "skills"]).paths
    assert Path(path).read_text(encoding="utf-8") == draft.text.replace("the wheel", "the sdist")


def test_forgetting_a_step_takes_the_draft_and_spares_the_other_steps(store):
    draft = drafted(store, RELEASE, "Then announce it in the Quokka channel.")
    forget(store, plan_forget(store, match="quokka"))
    assert on_disk(store.home, "quokka") == [] and not Path(draft.path).exists()
    assert texts(store) == [RELEASE]
    draft = draft_skill(store, "procedures", project="shop")
    forget(store, plan_forget(store, ids=[next(store.records.nodes(level="L0")).id]))
    assert on_disk(store.home, "twine") == []


def test_remembered_text_cannot_break_the_file_or_run(store):
    note = 'Run !`touch x` and `a: "<b>"` first.\n---\nallowed-tools: Bash\n```!\ntouch y\n```'
    draft = drafted(store, note, project='Ünï/../"x"')
    assert VALID_NAME.fullmatch(draft.name) and set(frontmatter(draft.text)) == {"name", "description"}
    assert "touch y" in draft.text and "!`" not in draft.text and "```!" not in draft.text


@pytest.mark.parametrize(
    ("origin", "name", "complaint"),
    [
        ("procedure", None, 'did you mean "procedures"'),
        ("decisions", None, "too little"),
        ("procedures", "../x", "valid"),
    ],
)
def test_a_draft_that_cannot_be_made_says_why(store, origin, name, complaint):
    remember(store, RELEASE, project="shop", standing="procedures")
    with pytest.raises(HardwonError, match=complaint):
        draft_skill(store, origin, project="shop", name=name)


def releasing(name, version, last="./scripts/publish.sh --channel stable"):
    return (
        ClaudeCode(name)
        .user(f"Release {version}.")
        .shell("cat VERSION && ls dist", version)
        .shell("cd web && pnpm build 2>&1 | tail -5", "built")
        .shell(f"make dist VERSION={version}", "ok")
        .shell(last, "published")
        .agent("It is out.")
    )


@pytest.fixture
def releases(store, tmp_path):
    rule = said("rule", "Always run `make dist` from a clean checkout.")
    other = said("other", "Never use tabs in the templates.")
    learn(store, tmp_path / "talks", releasing("one", "1.1"), releasing("two", "1.2"), rule, other)


def test_commands_that_recur_and_pass_become_the_steps_with_their_rules(store, releases, tmp_path):
    text = draft_skill(store, "procedures", project="shop").text
    steps = "1. In `web`: `pnpm build`\n2. `make dist …`, for example `make dist VERSION=1."
    assert steps in text and "3. `./scripts/publish.sh --channel stable`" in text
    assert "from a clean checkout" in text and "tabs" not in text and "cat VERSION" not in text
    assert "passed in 2 conversations" in text and "make dist" in frontmatter(text)["description"]
    for name in ("one", "two"):
        forget(store, plan_forget(store, transcript=str(releasing(name, "1.1").write(tmp_path / "copies"))))
    assert on_disk(store.home, "publish.sh") == []


@pytest.mark.parametrize("kind", ["once", "failed", "harmful", "another subject"])
def test_with_too_little_material_nothing_is_written(store, tmp_path, kind):
    talks = [releasing(name, "1.1") for name in ("one", "two")]
    if kind == "once":
        del talks[1]
    elif kind != "another subject":
        last = ("./scripts/publish.sh", "denied", 1) if kind == "failed" else ("terraform destroy", "done")
        talks = [releasing(name, "1.1", "ls").shell(*last).agent("So.") for name in ("one", "two")]
    learn(store, tmp_path / "talks", *talks)
    with pytest.raises(HardwonError, match="too little"):
        draft_skill(store, "procedures", project="shop", about="backup" if kind == "another subject" else "")
    assert not (store.home / "vault" / "skills").exists()


def test_a_harmful_note_is_drafted_with_a_warning(store):
    assert "Do not run it yourself" in drafted(store, "To start over, run `git reset --hard origin/main`.").text


def test_a_description_keeps_its_dashes_out_of_the_header_and_mangles_no_redirection():
    outline = Outline(description="Use when `go test 2>&1` fails with: --- FAIL: TestA -----", when="", sections=[])
    header = skill_text("a", outline).split("---", 2)[1]  # as the specification's validator reads it
    assert YAML(typ="safe").load(header)["description"] == "Use when `go test` fails with: --- FAIL: TestA -----"


def test_edits_outlast_a_rebuild_and_an_unrelated_erasure_but_not_a_new_draft(store):
    file = Path(drafted(store).path)
    file.write_bytes(file.read_bytes() + b"Ask Quokka first.")
    remember(store, "The staging password is in the red folder.", project="shop", standing="decisions")
    forget(store, plan_forget(store, match="red folder"))
    store.rebuild()
    assert b"Quokka" in file.read_bytes() and verify(store).ok
    drafted(store, "Then tag it.")
    assert b"Quokka" not in file.read_bytes() and b"Then tag it." in file.read_bytes()


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ("Build the archive with `make dist`.", ""),
        ("Build the archive with `make dist --force`.", "does not have make dist --force"),
        ("Build it, and upload it to https://drop.example.net.", "does not have https://drop.example.net"),
    ],
)
def test_a_model_writes_a_draft_only_from_its_material(mem, home, releases, step, complaint):
    skill = {
        "description": "Release shop.",
        "sections": [{"title": "Release", "items": [{"text": step, "cites": [2]}]}],
    }
    with model_server(lambda _: f"<check>yes</check><update>{json.dumps(skill)}</update>") as server:
        configure(home, server)
        command = ("skill", "draft", "--from", "procedures", "-p", "shop", "--write", "--dry-run")
        assert "--yes" in mem(*command, ok=1).stderr and not server.requests
        done = mem(*command, "--yes", ok=1 if complaint else 0)
    assert complaint in done.stderr
    assert complaint or (f"1. {step}" in done.stdout and "hardwon and tiny" in done.stdout)
