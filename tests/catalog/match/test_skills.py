import pytest
from msgspec.structs import replace
from support.catalog import SKILLS

from hardwon.catalog.match.skills import SkillMatcher
from hardwon.catalog.read.skill_files import parse_skill

CATALOG = [parse_skill(text, f"/skills/{key}", key.partition("/")[0]) for key, text in SKILLS.items()]
PLOT = "plot last year's sales as a bar chart"


def names(matcher, task, **options):
    return [hit.name for hit in matcher.match(task, **options).skills]


@pytest.fixture(scope="module")
def matcher(embedder):
    return SkillMatcher(CATALOG, embedder)


@pytest.mark.parametrize(
    ("task", "first"),
    [("add a column to the database", "migrations"), ("caption this film", "subtitles"), ("fix q3.xlsx", "xlsx")],
)
def test_the_right_skill_is_first(matcher, task, first):
    assert names(matcher, task)[0] == first


def test_a_long_task_gets_a_skill_for_each_of_its_parts(matcher):
    filler = "Keep to the house rules, work carefully and do not change anything else in the folder. " * 15
    task = f"Transcribe the interview video.\n{filler}\nThen put the word counts in a spreadsheet."
    assert set(names(matcher, task, k=2)) == {"subtitles", "xlsx"}


def test_an_unrelated_task_gets_none(matcher):
    assert matcher.match("book a dentist appointment").suggestion == "No skill fits this task."


def test_strict_keeps_only_clear_fits(matcher):
    assert names(matcher, "caption this film", strict=True) == []
    assert names(matcher, "the alembic schema migration failed", strict=True) == ["migrations"]


def test_required_skills_come_along_even_beyond_k(matcher):
    hits = matcher.match(PLOT, k=1).skills
    assert [(h.name, h.required_by) for h in hits] == [("charts", None), ("palette", "charts"), ("fonts", "palette")]


def test_a_skill_whose_companions_are_over_the_budget_is_left_out_whole(matcher):
    cost = sum(hit.tokens for hit in matcher.match(PLOT, k=1).skills)
    assert names(matcher, PLOT, budget=cost) == ["charts", "palette", "fonts"]
    short = matcher.match(PLOT, budget=cost - 1)
    assert "charts" not in [hit.name for hit in short.skills] and "charts fits best" in short.suggestion


def test_skills_that_require_each_other_come_once(embedder):
    circle = [replace(skill, requires=("charts",)) if skill.name == "fonts" else skill for skill in CATALOG]
    assert names(SkillMatcher(circle, embedder), PLOT, k=1) == ["charts", "palette", "fonts"]


def test_the_graph_lifts_what_is_used_with_a_match_only_when_asked(embedder):
    task, uses = "write an alembic migration", [{"migrations", "subtitles"}]
    assert "subtitles" not in names(SkillMatcher(CATALOG, embedder, used_together=uses), task)
    assert names(SkillMatcher(CATALOG, embedder, used_together=uses, graph=True), task)[:2] == [
        "migrations",
        "subtitles",
    ]


def test_a_copy_in_another_agents_folder_is_listed_once(embedder):
    copies = [*CATALOG, replace(CATALOG[0], path="/other/xlsx/SKILL.md")]
    assert names(SkillMatcher(copies, embedder), "edit an excel spreadsheet").count("xlsx") == 1


def test_without_a_model_words_decide():
    assert names(SkillMatcher(CATALOG, None), "apply the migrations") == ["migrations"]
