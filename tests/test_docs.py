"""The manual says what the product does: its examples run, its links lead somewhere, its reference is current."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from hardwon.interfaces.cli.demo import HISTORY

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/getting-started.md"])
def test_console_examples_print_what_they_show(mem, page):
    mem("ingest", HISTORY)
    examples = [
        example for block in blocks(ROOT / page, "console") for example in re.split(r"^\$ mem ", block, flags=re.M)[1:]
    ]
    assert examples
    for command, *shown in map(str.splitlines, examples):
        done = mem(*shlex.split(command))
        assert [line for line in shown if line.strip(" …") not in done.stdout] == [], done.stdout


def test_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks(ROOT / "docs/python.md", "python")
    assert len(examples) == 2
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_command_reference_is_current():
    reference = runpy.run_path(str(ROOT / "scripts/command_reference.py"))["reference"]()
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == reference, "run scripts/command_reference.py"
