import subprocess
import sys

import pytest

from hardwon.signature import sign
from hardwon.text.shell import jobs_of, only_reads


def test_a_command_line_is_read_as_its_jobs():
    line = "cd 'my app' && CI=1 uv run python -m pytest -k \"a; b\" 2>&1 | tail -3 # rm -rf\npython - <<EOF\nrm x\nEOF"
    cd, tests, tail, script = jobs_of(line)
    assert (cd.arguments, cd.typed) == (("my app",), "cd 'my app'")
    assert (tests.setting, tests.text, tests.writes) == (("CI=1", "uv run", "python -m"), "pytest -k a; b", False)
    assert tail.piped
    assert script.script == "rm x\n"


@pytest.mark.parametrize(
    ("command", "text", "host"),
    [
        ("sudo -u postgres psql shop", "psql shop", ""),
        ("ssh -p 22 root@web1 'systemctl status api'", "systemctl status api", "web1"),
        ("docker compose exec -T web pytest", "pytest", "web"),
        (".venv/bin/python3.12 -m pytest -q", "pytest -q", ""),
        ('powershell.exe -NoProfile -Command "dotnet test"', "dotnet test", ""),
        ("cmd /c npm test", "npm test", ""),
        (r"& .\gradlew.bat test", "gradlew.bat test", ""),
    ],
)
def test_launchers_are_seen_through(command, text, host):
    (job,) = jobs_of(command)
    assert (job.text, job.host) == (text, host)


@pytest.mark.parametrize(
    "command",
    ["timeout 5 cat app.log | tail", "cd src && sed -n 1,9p a.py; echo ---", "git show HEAD:.env", "Get-Content a.log"],
)
def test_an_error_in_what_is_only_read_is_no_failure(command):
    assert only_reads(command)
    assert sign("KeyError: 'sku'\nFAILED", command, 0).signature is None


@pytest.mark.parametrize("command", ["make | tail", "cat a > b", "sed -i s/a/b/ f", "find . -delete", "cd src", ""])
def test_other_commands_do_more_than_read(command):
    assert not only_reads(command)


def test_the_parser_is_cheap_to_import():
    code = "import sys, hardwon.text.shell; sys.exit('typing' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_remote_line_may_start_with_a_variable():
    (job,) = jobs_of("ssh web1 'PORT=80 ./serve --once'")
    assert (job.program, job.host) == ("serve", "web1")
