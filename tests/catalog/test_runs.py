import pytest
from support.catalog import PLAYBOOKS, write
from support.history import learn
from support.transcripts import ClaudeCode

from hardwon.catalog.playbooks import match, reject
from hardwon.sources.manage import add_source

REQUEST = "do the quarterly audit chore"
RECAP = "PLAY RECAP\nweb : ok=3 changed=1 unreachable=0 failed=0"


@pytest.fixture
def taught(store, tmp_path):
    add_source(store, "infra", {"type": "catalog", "path": str(write(tmp_path / "infra", PLAYBOOKS))}, embed=False)

    def teach(command, output=RECAP, request=REQUEST, cwd="/home/dev/infra"):
        talk = ClaudeCode(cwd=cwd).user(request).agent("Shall I?").user("Yes, go ahead.")
        learn(store, tmp_path / "talks", talk.shell(command, output).agent("Done."))
        return match(store, request)

    return teach


@pytest.mark.parametrize("command", ["ansible-playbook -i hosts.yml ops/x1.yml", "cd ops && ansible-playbook ./x1.yml"])
def test_a_request_is_mapped_to_the_playbook_that_then_ran(store, taught, tmp_path, command):
    assert match(store, REQUEST).path is None
    path = str(tmp_path / "infra/ops/x1.yml")
    assert taught(command).path == path
    assert match(store, "the auditors want their quarterly chore").path == path
    reject(store, REQUEST, path)
    assert match(store, REQUEST).path is None


@pytest.mark.parametrize(
    "run",
    [
        {"command": "ansible-playbook --check ops/x1.yml"},
        {"command": "ansible-playbook ops/x1.yml | tail", "output": RECAP.replace("failed=0", "failed=1")},
        {"command": "ansible-playbook ops/x1.yml squid.yml"},
        {"command": "ansible-playbook squid.yml", "cwd": "/home/dev/another"},
        {"command": "ansible-playbook squid.yml", "request": "remove squid"},
    ],
    ids=["rehearsed", "failed", "several", "elsewhere", "opposite"],
)
def test_a_run_that_proves_nothing_teaches_nothing(taught, run):
    assert taught(**run).path is None
