import pytest
from support.history import DECISION, RULE, learn, said

from hardwon.interfaces.cli.walls import MARKS


@pytest.fixture(autouse=True)
def two_projects(store, tmp_path, monkeypatch):
    for name, text in (("shop", RULE), ("payroll", DECISION)):
        (tmp_path / name).mkdir()
        learn(store, tmp_path / "in", said(name, text, cwd=tmp_path / name), project=None)
    monkeypatch.chdir(tmp_path / "shop")


def test_an_agents_shell_sees_only_its_project(mem, home, monkeypatch):
    assert "Redis" in mem("query", "Redis", "--strategy", "lexical").stdout
    monkeypatch.setenv(MARKS[0], "1")
    for command in (["query", "Redis", "--strategy", "lexical"], ["export"], ["recent"]):
        done = mem(*command)
        assert "Redis" not in done.stdout
        assert "other projects" in done.stderr
    assert "pull request" in mem("export").stdout
    assert 'no project "payroll"' in mem("brief", "--project", "payroll", ok=1).stderr
    (home / "config.yaml").write_text("agents: {all_projects: true}\n")
    assert "Redis" in mem("export").stdout


def test_in_a_folder_of_no_project_it_sees_none(mem, home, tmp_path, monkeypatch):
    (home.parent / ".claude" / "projects").mkdir(parents=True)
    monkeypatch.setenv(MARKS[0], "1")
    monkeypatch.chdir(tmp_path)
    assert mem("export").stdout == ""


def test_it_can_forget_everywhere_but_is_not_shown_what(mem, monkeypatch):
    monkeypatch.setenv(MARKS[0], "1")
    done = mem("forget", "--match", "Redis", "--yes")
    assert "Erased" in done.stdout
    assert "PostgreSQL" not in done.stderr
