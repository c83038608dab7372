import pytest

from hardwon.config import Config
from hardwon.errors import ConfigError

FIRST = "    first:  # mine\n        type: folder\n        exclude:\n        - old/\n"
SECOND = "    second: {type: folder,\n       path: 'b'}\n"
BEFORE = f"# My config\nsources:\n{FIRST}\n    # The second\n{SECOND}\n# How sure to be\nmatch:\n    threshold: 0.9\n"
BLOCK = {"type": "folder", "path": "a: #b"}


def written(name, indent=4):
    return "".join(" " * indent + line for line in (f"{name}:\n", "  type: folder\n", "  path: 'a: #b'\n"))


@pytest.fixture
def edit(tmp_path):
    def edited(text, name, block):
        (tmp_path / "config.yaml").write_bytes(text.encode())
        return Config(tmp_path).edited(["sources", name], block).decode()

    return edited


@pytest.mark.parametrize(
    ("name", "block", "old", "new"),
    [
        ("first", None, FIRST, ""),
        ("second", None, SECOND, ""),
        ("first", BLOCK, FIRST, written("first")),
        ("third", BLOCK, SECOND, SECOND + written("third")),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_block_changes(edit, name, block, old, new, line_end):
    assert edit(BEFORE.replace("\n", line_end), name, block) == BEFORE.replace(old, new).replace("\n", line_end)


@pytest.mark.parametrize("text", ["", "# Note", "match:\n  threshold: 0.9\n", "sources:\n", "sources: {}\n"])
def test_the_section_is_made_if_it_is_missing_or_empty(edit, text):
    kept = "" if not text or text.startswith("sources") else text.rstrip() + "\n"
    assert edit(text, "docs", BLOCK) == f"{kept}sources:\n{written('docs', 2)}"


def test_a_section_on_one_line_is_written_again_with_the_rest_of_its_values(edit):
    text = "sources: {a: {type: folder}, b: {type: git}}\n# Kept\n"
    assert edit(text, "a", None) == "sources:\n  b:\n    type: git\n# Kept\n"


def test_an_edit_that_would_harm_another_block_is_refused(edit):
    with pytest.raises(ConfigError, match="by hand"):
        edit("sources:\n  a: &same\n    type: folder\n  b: *same\n", "a", None)
