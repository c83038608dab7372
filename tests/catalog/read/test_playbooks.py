import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.catalog import play, write

from hardwon.catalog.read import plain_yaml
from hardwon.catalog.read.ansible import scan_playbooks
from hardwon.catalog.read.describe import describe
from hardwon.catalog.read.plays import read_contents, role_folders
from hardwon.catalog.read.variables import required_variables
from hardwon.errors import HardwonError
from hardwon.types.documents import Entry, Skipped

INSTALL = "{apt: {name: thing}}"
ABSENT = "{apt: {name: thing, state: absent}}"
RESTART = "{service: {name: thing, state: restarted}}"


@pytest.fixture
def read(tmp_path):
    def read_(files):
        return {e.key: e.data for e in scan_playbooks(str(write(tmp_path, files))) if isinstance(e, Entry)}

    return read_


def test_only_playbooks_are_read(read):
    files = {
        "site.yaml": "- ansible.builtin.import_playbook: web.yml\n",
        "web.yml": play(roles="web"),
        "roles/web/tasks/main.yml": "- apt: name=caddy\n",
        "roles/web/tests/test.yml": play(roles="web"),
        "roles/web/molecule/default/converge.yml": play(roles="web"),
        "inventory.yml": "all: {hosts: {one: null}}\n",
        "requirements.yml": "- src: acme.web\n",
        "compose.yml": "services: {web: {image: caddy}}\n",
        "ingress.yml": "- hosts: [shop.example.org]\n  secretName: tls\n",
        "secrets.yml": "$ANSIBLE_VAULT;1.1;AES256\n3030\n",
        "empty.yml": "",
    }
    assert set(read(files)) == {"site.yaml", "web.yml"}


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("02-deploy-wiki-prd.yml", play(tasks=INSTALL), ("wiki", "deploy", "production")),
        ("wiki/main.yml", play(tasks=RESTART), ("wiki", "deploy", None)),
        ("wiki/upgrade/site.yml", play(tasks=INSTALL), ("wiki", "upgrade", None)),
        ("restore/wiki.yml", play(tasks="{command: untar}"), ("wiki", "restore", None)),
        ("deploy/wiki.yml", play(tasks=ABSENT), ("wiki", "remove", None)),
        ("wiki.yml", play(tasks=f"{ABSENT}, {INSTALL}"), ("wiki", "deploy", None)),
        ("wiki.yml", play(tasks=RESTART, hosts="web_stg"), ("wiki", "restart", "staging")),
        ("wiki.yml", play(tasks=INSTALL, hosts="all:!prod"), ("wiki", "deploy", None)),
        ("envs/blue/wiki/main.yml", play(tasks=INSTALL), ("wiki", "deploy", "blue")),
        ("ops/misc2.yml", play("Prune old kernels", "{command: purge}"), ("old kernels", "clean", None)),
        ("playbooks/main.yml", play(roles="common, acme.ansible-role-wiki"), ("wiki", "deploy", None)),
        ("rotateApiKeys.yml", play(tasks="{command: rekey}"), ("api keys", "renew", None)),
        ("setup-backups.yml", play(roles="restic"), ("backups", "deploy", None)),
        ("mailing-list.yml", play(tasks=INSTALL), ("mailing list", "deploy", None)),
        ("banner_off.yml", play(tasks="{command: hide}"), ("banner", "disable", None)),
        ("unseal-safe.yml", play(tasks="{command: open}"), ("safe", "unlock", None)),
        ("frobnicate.yml", play(tasks="{command: frob}"), ("frobnicate", "run", None)),
    ],
)
def test_service_action_and_environment_come_from_whatever_states_them(read, key, text, expected):
    found = read({key: text})[key]
    assert (found["service"], found["action"], found["environment"]) == expected


ANSIBLES_WAYS = {
    "ops/site.yml": '- import_playbook: "{{ playbook_dir }}/../web.yml"\n',
    "web.yml": """
- hosts: all
  roles: [web]
  tasks:
    - {name: Old style, action: "apt name={{ package }}"}
    - {name: Local, local_action: {module: command, cmd: "notify {{ role_names }} {{ channel|lower }}"}}
    - import_role: {name: tools, tasks_from: lint.yml}
    - name: Literal
      debug: {msg: "{% raw %}{{ instance }}{% endraw %} {{ '{{' }} job {{ '}}' }} {{ port }} {{ zone }}"}
""",
    "hosts": "[all:vars]\nzone=west\n",
    "roles/web/defaults/main/a.yml": "package: caddy\n",
    "roles/web/vars/Debian.yml": "port: 80\n",
    "roles/web/tasks/main.yml": """
- {name: By system, include_vars: "{{ ansible_os_family }}.yml"}
- import_tasks: sub/one.yml
""",
    "roles/web/tasks/sub/one.yml": "- import_tasks: two.yml\n- import_tasks: sub/three.yml\n",
    "roles/web/tasks/sub/two.yml": "- {name: Beside it, ping: null}\n",
    "roles/web/tasks/sub/three.yml": "- {name: From the role, ping: null}\n",
    "roles/tools/tasks/lint.yml": "- {name: No main, ping: null}\n",
}
LISTED = ["Beside it", "From the role", "Old style", "Local", "No main", "Literal"]
"""As `ansible-playbook --list-tasks` gives them, less the one that only loads variables."""


def test_tasks_and_variables_are_found_where_ansible_finds_them(read):
    documents = {key: plain_yaml.load(text) for key, text in ANSIBLES_WAYS.items() if key.endswith(".yml")}
    tasks = read_contents("ops/site.yml", documents, role_folders(documents)).tasks
    assert [task.name for task in tasks] == LISTED
    assert [task.module for task in tasks[2:4]] == ["apt", "command"]
    assert [data["required_vars"] for data in read(ANSIBLES_WAYS).values()] == [["channel"]] * 2


def test_readmes_describe_the_one_playbook_that_a_line_names(read):
    readme = "| `a.yml` | Team handbook |\n\nRun a.yml before b.yml.\n\n"
    readme += "# Open the chat\n```\nansible-playbook -i x b.yml\n```\n"
    files = {"README.md": readme, "a.yml": play(tasks=INSTALL), "b.yml": play(roles="chat")} | {
        "roles/chat/tasks/main.yml": "- ping:\n",
        "roles/chat/README.md": "# chat\n\n[![CI](https://example.org/b.svg)](x)\n\nRuns a [Matrix](y) home server.\n",
    }
    notes = [data["notes"] for data in read(files).values()]
    assert notes == [["Team handbook"], ["Open the chat", "Runs a Matrix home server."]]


def test_a_role_that_tidies_up_is_no_removal(read):
    files = {"sysctl.yml": play(roles="sysctl"), "roles/sysctl/tasks/main.yml": "- file: path=/old state=absent\n"}
    assert read(files)["sysctl.yml"]["action"] == "deploy"


def test_its_own_role_describes_a_playbook_and_a_shared_one_does_not(read):
    files = {f"{name}.yml": play(roles=f"base, {name}") for name in ("wiki", "chat", "mail")} | {
        "roles/base/tasks/main.yml": "- {name: Set the clock, command: date}\n",
        "roles/wiki/meta/main.yml": "galaxy_info: {description: Team handbook}\n",
        "roles/wiki/tasks/main.yml": "- import_tasks: pages.yml\n",
        "roles/wiki/tasks/pages.yml": "- block: [{name: Index pages, apt: name=xapian}]\n- import_tasks: main.yml\n",
    }
    wiki = read(files)["wiki.yml"]
    assert (wiki["description"], wiki["steps"]) == ("Team handbook", ["Index pages (xapian)"])


def test_the_opening_comment_is_kept_without_its_pointers_to_other_playbooks(read):
    text = "---\n# Copyright Acme\n# Team handbook. To undo it, run remove.yml\n" + play(tasks=INSTALL)
    assert read({"wiki.yml": text})["wiki.yml"]["description"] == "Team handbook"


def test_required_variables_are_those_that_nothing_defines(read):
    text = """
- hosts: "{{ target }}"
  vars: {port: 80, legend: !unsafe "{{ instance }}", key: !vault "$ANSIBLE_VAULT;1.1;AES256 3131"}
  vars_files: [vars/more.yml]
  vars_prompt: [{name: version}, {name: channel, default: stable}]
  roles: [wiki]
  tasks:
    - {command: "get {{ version }} {{ channel }} {{ port }} {{ domain }} {{ extra }}", register: got}
    - debug: {msg: "{{ got.stdout | trim }} {{ item }} {{ ansible_host }} {{ size | default(1) }} {{ theme }}"}
    - debug: {msg: "{% for h in groups.all %}{{ h }}{% endfor %} {{ lookup('env', 'HOME') }} {{ owner | mandatory }}"}
"""
    files = {
        "wiki.yml": text,
        "group_vars/all": "domain: example.org\n",
        "vars/more.yml": "extra: 1\n",
        "roles/wiki/defaults/main.yml": "theme: dark\n",
    }
    assert read(files)["wiki.yml"]["required_vars"] == ["version", "target", "owner"]


def test_no_value_of_a_variable_or_an_argument_is_kept(read):
    tasks = "{command: 'mysql -phunter2'}, {mysql_user: {name: bob, password: hunter2}}"
    found = read({"db.yml": play(tasks=tasks) + "  vars: {phrase: hunter2}\n"})
    assert "mysql" in str(found) and "hunter2" not in str(found)


def test_a_broken_playbook_is_named_with_its_line_and_the_rest_load(tmp_path):
    files = {
        "bad.yml": '- hosts: all\n  tasks:\n    - name: "open\n      ping:\n',
        "good.yml": play(tasks=INSTALL),
        "chart/values.yml": "{{- if .Values.on }}: [\n",
    }
    bad, good = scan_playbooks(str(write(tmp_path, files)))
    assert isinstance(bad, Skipped) and bad.failed and bad.key == "bad.yml" and bad.reason.startswith("line 3: ")
    assert good.key == "good.yml"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_the_same(read, encoding):
    text = play("Déployer le wiki", INSTALL).replace("\n", "\r\n")
    assert read({"wiki.yml": text.encode(encoding)})["wiki.yml"]["description"] == "Déployer le wiki"


def test_anchors_unfold_but_not_without_end():
    assert plain_yaml.load("a: &a {x: 1}\nb: {<<: *a, y: 2}")["b"] == {"x": "1", "y": "2"}
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
    for text in (bomb, "&a [*a]"):
        with pytest.raises(HardwonError, match=r"^line \d+"):
            plain_yaml.load(text)


KEYS = st.sampled_from(
    [
        *("hosts", "name", "roles", "role", "tasks", "block", "vars", "vars_prompt", "vars_files", "tags", "state"),
        *("import_playbook", "include_role", "include_tasks", "set_fact", "command", "apt", "loop_control", "image"),
    ]
)
VALUES = st.recursive(
    st.sampled_from(["", "a.yml", "{{ x", "..", "remove it", "name=x"]) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=15,
)


@settings(max_examples=150)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=5), max_size=2))
def test_plays_of_any_shape_are_described(plays):
    contents = read_contents("a.yml", {"a.yml": plays}, {})
    assert describe("a.yml", "/a.yml", "", contents, ()).service
    assert all(isinstance(name, str) for name in required_variables(contents, set()))
