import pytest

from hardwon.config import Config
from hardwon.errors import ConfigError
from hardwon.store.exclusions import Exclusions

TEXT = "# mine\nexclude:\n  projects: [café]  # why\n"


def exclusions(folder, content):
    (folder / "config.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Config(folder).section("exclude", Exclusions)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", " \t\n"])
def test_it_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    assert exclusions(tmp_path, TEXT.replace("\n", newline).encode(encoding)).projects == ("café",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nexlude: {}\n", 'line 2: unknown section "exlude" (did you mean "exclude"?)'),
        (
            "exclude:\n  paths: []\n  project: [a]\n",
            'line 3: unknown setting "project" in exclude (did you mean "projects"',
        ),
        ("exclude:\n  paths:\n    - a\n    - {b: 1}\n", "line 4: exclude.paths.1: expected"),
        ("exclude:\n  paths: [a\nllm: {}\n", "line 3"),
        ("exclude: {}\nexclude: {}\n", "line 2"),
        ("- a\n", "line 1: expected sections"),
        ("a: " + "[" * 600, "not valid YAML"),
        ("#" * 2_000_000, "over 1 MB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(ConfigError) as raised:
        exclusions(tmp_path, text)
    assert message in str(raised.value)


def test_spaces_pasted_from_a_web_page_are_spaces(tmp_path):
    assert exclusions(tmp_path, "exclude:\n\xa0\xa0projects:\xa0[a,\xa0b]\n").projects == ("a", "b")


@pytest.mark.parametrize("text", [TEXT, "# mine\n# why\n"])
def test_editing_keeps_comments(tmp_path, text):
    exclusions(tmp_path, text)
    Config(tmp_path).set(["match", "threshold"], 0.9)
    saved = (tmp_path / "config.yaml").read_text(encoding="utf-8")
    assert all(part in saved for part in ("# mine", "# why", "threshold: 0.9"))
