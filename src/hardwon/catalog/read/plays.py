"""What a playbook holds, with its roles and included tasks followed."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import Struct

from hardwon.catalog.read.plain_yaml import listed, mappings, strings

Files = Mapping[str, Any]
"""The parsed YAML files of a catalog by relative path."""

TASK_LISTS = ("pre_tasks", "tasks", "post_tasks")
_TASK_KEYWORD = re.compile(
    r"name|when|tags|vars|args|register|notify|listen|become\w*|delegate\w+|ignore_\w+|\w+_when|loop\w*|with_\w+|until"
    r"|retries|delay|run_once|no_log|environment|check_mode|async|poll|throttle|timeout|any_errors_fatal|connection"
    r"|remote_user|diff|collections|module_defaults|debugger|sudo\w*"
)


class Task(Struct, frozen=True):
    name: str
    module: str
    arguments: dict[str, Any]
    """A free-form command is under `cmd`."""
    role: str
    """Empty for the playbook's own."""


@dataclass
class Contents:
    titles: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    """Those that it names itself, each followed by any `tasks_from`."""
    role_descriptions: dict[str, str] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    bodies: list[Any] = field(default_factory=list)
    """Every play and task list that was followed, to find the variables in."""


def is_playbook(document: Any) -> bool:
    plays = mappings(document) if isinstance(document, list) else []
    runs = {"roles", "gather_facts", *TASK_LISTS}
    return any(_imported(play) or ("hosts" in play and not runs.isdisjoint(play)) for play in plays)


def _imported(play: dict[str, Any]) -> str:
    paths = [value for key, value in play.items() if key.rpartition(".")[2] == "import_playbook"]
    return next(iter(strings(paths)), "").partition(" ")[0]


def role_folders(files: Files) -> dict[str, list[str]]:
    """Where each role lies. `roles_path` can point anywhere, so a role is any folder with a role's files."""
    folders: dict[str, list[str]] = {}
    for key in files:
        if found := re.fullmatch(r"((?:.*/)?([^/]+))/(?:tasks|meta|defaults)/main\.ya?ml", key):
            folders.setdefault(found[2], []).append(found[1])
    return folders


def read_contents(key: str, files: Files, roles: Mapping[str, list[str]]) -> Contents:
    reader = _Reader(key, files, roles)
    reader.playbook(key, own=True)
    return reader.contents


def without_shared_roles(every: Mapping[str, Contents]) -> dict[str, Contents]:
    """A role that many playbooks put before their own, such as `common`, says nothing about any of them."""
    used = {key: {*contents.roles, *(task.role for task in contents.tasks)} - {""} for key, contents in every.items()}
    users = Counter(role for roles in used.values() for role in roles)

    def narrowed(key: str, contents: Contents) -> Contents:
        rarest = min((users[role] for role in contents.roles), default=0)
        shared = {role for role in used[key] if users[role] > max(rarest, 2) and role not in key}
        shared |= {"common"} if len(used[key]) > 1 else set()
        return replace(
            contents,
            roles=[role for role in contents.roles if role not in shared],
            tasks=[task for task in contents.tasks if task.role not in shared],
            role_descriptions={role: text for role, text in contents.role_descriptions.items() if role not in shared},
        )

    return {key: narrowed(key, contents) for key, contents in every.items()}


class _Reader:
    def __init__(self, key: str, files: Files, roles: Mapping[str, list[str]]) -> None:
        self.contents = Contents()
        self._key, self._files, self._roles = key, files, roles
        self._followed = {key}

    def playbook(self, key: str, *, own: bool) -> None:
        contents, folder = self.contents, posixpath.dirname(key)
        plays = mappings(self._files.get(key))
        contents.bodies.append(plays)
        for play in plays:
            self._note_variables(play, folder)
            if own:
                contents.titles += strings(play.get("name"))
                contents.hosts += strings(play.get("hosts"))
                contents.tags += strings(play.get("tags"))
            if imported := _imported(play):
                target = posixpath.normpath(posixpath.join(folder, imported))
                contents.imports += [target] if own else []
                if self._first_visit(target):
                    self.playbook(target, own=False)
            for role in listed(play.get("roles")):
                self._role(role, direct=own)
            for section in TASK_LISTS:
                self._tasks(play.get(section), folder, "", direct=own)

    def _note_variables(self, holder: dict[str, Any], folder: str) -> None:
        sets = mappings(holder.get("vars"))
        for name in strings(holder.get("vars_files")):
            sets += mappings(self._files.get(posixpath.normpath(posixpath.join(folder, name))))
        self.contents.defined.update(name for variables in sets for name in variables)
        for prompt in mappings(holder.get("vars_prompt")):
            self.contents.defined.update(strings(prompt.get("name")))
            self.contents.prompts += [] if "default" in prompt else strings(prompt.get("name"))

    def _role(self, role: Any, *, direct: bool) -> None:
        contents, entry = self.contents, "main"
        if isinstance(role, dict):
            contents.defined.update(role)
            contents.tags += strings(role.get("tags")) if direct else []
            self._note_variables(role, "")
            entry = posixpath.splitext(next(iter(strings(role.get("tasks_from"))), entry))[0]
            role = role.get("role") or role.get("name")
        if not isinstance(role, str) or "{{" in role:
            return
        name = posixpath.basename(role.rstrip("/"))
        short = name.rpartition(".")[2]
        label = short if entry == "main" else f"{short} {entry}"
        contents.roles += [label] if direct else []
        folders = self._roles.get(name) or self._roles.get(short) or []
        folder = max(folders, key=lambda folder: len(posixpath.commonprefix([folder, self._key])), default="")
        if folder and self._first_visit(f"{folder}:{entry}"):
            for part in ("defaults", "vars"):
                contents.defined.update(*mappings(self._yaml(f"{folder}/{part}/main")))
            self._included(f"{folder}/tasks", entry, label)
            for meta in mappings(self._yaml(f"{folder}/meta/main")):
                for about in mappings(meta.get("galaxy_info")) if direct else []:
                    contents.role_descriptions[label] = " ".join(strings(about.get("description")))
                for dependency in listed(meta.get("dependencies")):
                    self._role(dependency, direct=False)

    def _tasks(self, tasks: Any, folder: str, role: str, *, direct: bool) -> None:
        for body in _flattened(tasks):
            task = _task(body, role)
            self._note_variables(body, folder)
            self.contents.tags += strings(body.get("tags")) if direct else []
            self.contents.defined.update(_set_by(body, task))
            target = next(iter(strings(task.arguments.get("file") or task.arguments.get("cmd"))), "")
            if task.module in ("include_role", "import_role"):
                self._role(task.arguments, direct=direct)
            elif task.module in ("include_tasks", "import_tasks", "include"):
                self._included(folder, target, role)
            elif task.module == "include_vars":
                places = (target, f"vars/{target}", f"../vars/{target}")
                self._note_variables({"vars_files": list(places)}, folder)
            elif task.module:
                self.contents.tasks.append(task)

    def _included(self, folder: str, name: str, role: str) -> None:
        stem = re.sub(r"\.ya?ml$", "", posixpath.normpath(posixpath.join(folder, name)))
        if self._first_visit(stem):
            self.contents.bodies.append(self._yaml(stem))
            self._tasks(self._yaml(stem), posixpath.dirname(stem), role, direct=False)

    def _yaml(self, stem: str) -> Any:
        return self._files.get(stem + ".yml") or self._files.get(stem + ".yaml")

    def _first_visit(self, name: str) -> bool:
        first = name not in self._followed
        self._followed.add(name)
        return first


def _flattened(tasks: Any) -> Iterator[dict[str, Any]]:
    for task in mappings(tasks):
        yield task
        yield from _flattened(task.get("block"))
        yield from _flattened(task.get("always"))


def _task(body: dict[str, Any], role: str) -> Task:
    name = next(iter(strings(body.get("name"))), "")
    module = "" if "block" in body else next((key for key in body if not _TASK_KEYWORD.fullmatch(key)), "")
    arguments = body.get(module) if module else {}
    if isinstance(arguments, str):
        arguments = {"cmd": arguments, **dict(re.findall(r"(?<!\S)(\w+)=[\"']?([^\s\"']+)", arguments))}
    return Task(name, module.rpartition(".")[2], arguments if isinstance(arguments, dict) else {}, role)


def _set_by(body: dict[str, Any], task: Task) -> list[str]:
    loops = [name for control in mappings(body.get("loop_control")) for name in strings(list(control.values()))]
    return [*strings(body.get("register")), *loops, *(task.arguments if task.module == "set_fact" else ())]
