import pytest
from support.catalog import skill, write

from hardwon.catalog.read.skill_files import parse_skill
from hardwon.catalog.read.skills import SkillsConnector
from hardwon.errors import HardwonError
from hardwon.sources.connector import Folders


def parse(text):
    return parse_skill(text, "/skills/folder/SKILL.md", "folder")


def test_skills_are_found_in_agents_hidden_folders_but_not_among_drafts(tmp_path, home):
    names = (".claude/skills/a/SKILL.md", "b/skill.md", "_drafts/c/SKILL.md", ".git/d/SKILL.md", "b/README.md")
    write(tmp_path, dict.fromkeys(names, skill("x", "Does x.")))
    found = SkillsConnector(SkillsConnector.Settings(path=str(tmp_path)), Folders(home, home)).scan()
    assert [entry.key for entry in found] == list(names[:2])


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("---\nname: a\ndescription: >\n  Two\n  lines.\nwhen_to_use: Often.\n---\n", "a", "Two lines. Often."),
        ("---\nname: a\ndescription: Use when: it rains\n---\n", "a", "Use when: it rains"),
        ("\n---\ndescription: 42\n---", "folder", "42"),
        ("# Title\n\nThe first paragraph.\n\nThe second.", "folder", "The first paragraph."),
    ],
)
def test_what_agents_accept_is_accepted(text, name, description):
    assert (parse(text).name, parse(text).description) == (name, description)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('---\nname: a\ndescription: "open\n---\n', "line 3"),
        ("---\nname: a\n", "not closed"),
        ("---\nname: a\n---\n", "no description"),
    ],
)
def test_a_mistake_is_explained(text, complaint):
    with pytest.raises(HardwonError, match=complaint):
        parse(text)


def test_requirements_outlast_a_description_that_is_not_yaml():
    assert parse(skill("a", "Use when: it rains", fields="requires: [umbrella]\n")).requires == ("umbrella",)


def test_requirements_are_told_from_mentions():
    body = """
This requires the palette skill. It does not require `fonts`. See also [maps](../maps/SKILL.md).
```python
sys.path.append("../geometry/scripts")
```
## Prerequisites
- `data-loading`
"""
    found = parse(skill("charts", "Draws.", body, "metadata: {requires: 'xlsx, pdf'}\n"))
    assert set(found.requires) == {"xlsx", "pdf", "geometry", "palette", "data-loading"}
    assert {"fonts", "maps"} <= set(found.mentions)
