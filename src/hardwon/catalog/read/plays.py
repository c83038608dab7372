"""What a playbook holds, with its roles and included tasks followed."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from msgspec import Struct, structs

from hardwon.catalog.read.plain_yaml import listed, mappings, strings

Files = Mapping[str, Any]
"""The parsed YAML files of a catalog by relative path."""

TASK_LISTS = ("pre_tasks", "tasks", "post_tasks")
_TASK_KEYWORD = re.compile(
    r"name|when|tags|vars|args|register|notify|listen|become\w*|delegate\w+|ignore_\w+|\w+_when|loop\w*|with_\w+|until"
    r"|retries|delay|run_once|no_log|environment|check_mode|async|poll|throttle|timeout|any_errors_fatal|connection"
    r"|remote_user|port|diff|collections|module_defaults|debugger|sudo\w*"
)
_EXPRESSION = re.compile(r"\{\{\s*(.*?)\s*\}\}")


class Task(Struct, frozen=True):
    name: str
    module: str
    arguments: dict[str, Any]
    """A free-form command is under `cmd`."""
    role: str
    """Empty for the playbook's own."""
    imported: bool = False
    """It comes from a playbook that this one imports."""


@dataclass
class Contents:
    titles: list[str] = field(default_factory=list)
    plays: int = 0
    footing: list[str] = field(default_factory=list)
    """The names of what it only stands on: its imports, and roles that many playbooks share."""
    hosts: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    """Those that it names itself, each followed by any `tasks_from`."""
    role_descriptions: dict[str, str] = field(default_factory=dict)
    role_folders: dict[str, str] = field(default_factory=dict)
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
    return next(iter(strings(paths)), "")


def role_folders(files: Files) -> dict[str, list[str]]:
    """Where each role lies. `roles_path` can point anywhere, so a role is any folder with a role's files."""
    folders: dict[str, dict[str, None]] = {}
    for key in files:
        if found := re.fullmatch(r"((?:.*/)?([^/]+))/(?:tasks/.+|(?:meta|defaults|vars)/main(?:\.ya?ml|/.+))", key):
            folders.setdefault(found[2], {})[found[1]] = None
    return {name: list(places) for name, places in folders.items()}


def read_contents(key: str, files: Files, roles: Mapping[str, list[str]]) -> Contents:
    reader = _Reader(key, files, roles)
    reader.playbook(key, own=True)
    return reader.contents


def without_shared(every: Mapping[str, Contents]) -> dict[str, Contents]:
    """A role or a play that many playbooks put before their own, such as `common`, says little about any of them."""
    used = {key: {*c.roles, *(task.role for task in c.tasks if not task.imported)} - {""} for key, c in every.items()}
    users = Counter(role for roles in used.values() for role in roles)
    titles = Counter(title for contents in every.values() for title in set(contents.titles))

    def narrowed(key: str, contents: Contents) -> Contents:
        rarest = min((users[role] for role in contents.roles), default=0)
        shared = {role for role in used[key] if users[role] > max(rarest, 2) and role not in key}
        shared |= {"common"} if len(used[key]) > 1 else set()
        return replace(
            contents,
            titles=[title for title in contents.titles if titles[title] < 4],
            roles=[role for role in contents.roles if role not in shared],
            footing=[*contents.footing, *(role for role in contents.roles if role in shared)],
            tasks=[task for task in contents.tasks if task.role not in shared],
        )

    return {key: narrowed(key, contents) for key, contents in every.items()}


class _Place(Struct, frozen=True):
    """Where a task stands, which decides where its relative paths lead."""

    playbook_folder: str
    folder: str
    imported: bool
    role: str = ""
    role_folder: str = ""


class _Reader:
    def __init__(self, key: str, files: Files, roles: Mapping[str, list[str]]) -> None:
        self.contents = Contents()
        self._key, self._files, self._roles = key, files, roles
        self._followed = {key}

    def playbook(self, key: str, *, own: bool) -> None:
        contents, place = self.contents, _Place(posixpath.dirname(key), posixpath.dirname(key), not own)
        plays = mappings(self._files.get(key))
        contents.bodies.append(plays)
        for play in plays:
            self._note_variables(play, place)
            imported = _imported(play)
            if own:
                contents.plays += not imported
                (contents.footing if imported else contents.titles).extend(strings(play.get("name")))
                contents.hosts += strings(play.get("hosts"))
                contents.tags += [] if imported else strings(play.get("tags"))
            if imported:
                target = next(iter(self._found(imported, place, "")), posixpath.basename(_pattern(imported, place)))
                contents.imports += [target] if own else []
                if self._first_visit(target):
                    self.playbook(target, own=False)
            self._tasks(play.get("pre_tasks"), place, direct=own)
            for role in listed(play.get("roles")):
                self._role(role, place, direct=own)
            self._tasks([*listed(play.get("tasks")), *listed(play.get("post_tasks"))], place, direct=own)

    def _note_variables(self, holder: dict[str, Any], place: _Place) -> None:
        self.contents.defined.update(*mappings(holder.get("vars")))
        for names in listed(holder.get("vars_files")):
            self._note_files(key for name in strings(names) for key in self._found(name, place, "vars"))
        for prompt in mappings(holder.get("vars_prompt")):
            self.contents.defined.update(strings(prompt.get("name")))
            self.contents.prompts += [] if "default" in prompt else strings(prompt.get("name"))

    def _note_files(self, keys: Iterable[str]) -> None:
        self.contents.defined.update(*(names for key in keys for names in mappings(self._files[key])))

    def _role(self, role: Any, outer: _Place, *, direct: bool) -> None:
        contents, options = self.contents, role if isinstance(role, dict) else {"role": role}
        contents.defined.update(options)
        contents.tags += strings(options.get("tags")) if direct else []
        self._note_variables(options, outer)

        def part(kind: str) -> str:
            return re.sub(r"\.ya?ml$", "", next(iter(strings(options.get(f"{kind}_from"))), "main"))

        path = next(iter(strings(options.get("role") or options.get("name"))), "")
        name = posixpath.basename(path.rstrip("/"))
        if not name or "{{" in name:
            return
        short = name.rpartition(".")[2]
        label = short if part("tasks") == "main" else f"{short} {part('tasks')}"
        contents.roles += [label] if direct else []
        folders = self._roles.get(name) or self._roles.get(short) or []
        folder = max(folders, key=lambda folder: len(posixpath.commonprefix([folder, self._key])), default="")
        if folder and direct:
            contents.role_folders[label] = folder
        if not (folder and self._first_visit(f"{folder}:{part('tasks')}:{outer.imported}")):
            return
        place = _Place(outer.playbook_folder, f"{folder}/tasks", outer.imported, label, folder)
        for kind in ("defaults", "vars"):
            self._note_files(self._matching(stem := f"{folder}/{kind}/{part(kind)}") or self._matching(f"{stem}/*"))
        for meta in (found for key in self._matching(f"{folder}/meta/main") for found in mappings(self._files[key])):
            for about in mappings(meta.get("galaxy_info")):
                contents.role_descriptions[label] = " ".join(strings(about.get("description")))
            for dependency in listed(meta.get("dependencies")):
                self._role(dependency, place, direct=False)
        self._included(self._matching(f"{folder}/tasks/{part('tasks')}"), place)

    def _tasks(self, tasks: Any, place: _Place, *, direct: bool) -> None:
        for body in _flattened(tasks):
            task = _task(body, place)
            self._note_variables(body, place)
            self.contents.tags += strings(body.get("tags")) if direct else []
            self.contents.defined.update(_set_by(body, task))
            target = next(iter(strings(task.arguments.get("file") or task.arguments.get("cmd"))), "")
            if task.module in ("include_role", "import_role"):
                self._role(task.arguments, place, direct=direct)
            elif task.module in ("include_tasks", "import_tasks", "include"):
                self._included(self._found(target, place, "tasks"), place)
            elif task.module == "include_vars":
                self.contents.defined.update(strings(task.arguments.get("name")))
                folders = [f"{folder}/{{{{ any }}}}" for folder in strings(task.arguments.get("dir"))]
                self._note_files(key for name in folders or [target] for key in self._found(name, place, "vars"))
            elif task.module:
                self.contents.tasks.append(task)

    def _included(self, keys: Iterable[str], place: _Place) -> None:
        for key in keys:
            if self._first_visit(f"{key}:{place.imported}") and not is_playbook(self._files[key]):
                self.contents.bodies.append(self._files[key])
                self._tasks(self._files[key], structs.replace(place, folder=posixpath.dirname(key)), direct=False)

    def _found(self, name: str, place: _Place, kind: str) -> list[str]:
        """Where Ansible would look for a file of tasks or vars. A name with a variable gives all that it could be."""
        pattern, role, top = _pattern(name, place), place.role_folder, place.playbook_folder
        of_role = [f"{role}/{kind}", role] if role else []
        beside = [place.folder, posixpath.join(place.folder, kind), posixpath.join(top, kind), top]
        folders = [*of_role, *beside] if kind == "vars" else [beside[0], *of_role, *beside[1:]]
        if not pattern.replace("*", "").strip(".yaml"):  # it could be any file, so only a role's own are taken
            folders = of_role[:1]
        paths = (posixpath.normpath(posixpath.join(folder, pattern).rpartition("\0")[2]) for folder in folders)
        return next(filter(None, map(self._matching, paths)), [])

    def _matching(self, pattern: str) -> list[str]:
        names = (pattern, f"{pattern}.yml", f"{pattern}.yaml")
        if "*" in pattern:
            return [key for key in self._files if any(fnmatchcase(key, name) for name in names)]
        return [name for name in names if name in self._files][:1]

    def _first_visit(self, name: str) -> bool:
        first = name not in self._followed
        self._followed.add(name)
        return first


def _pattern(name: str, place: _Place) -> str:
    """A path with `*` for each unknown variable. A NUL marks where it starts anew from the top of the catalog."""
    known = {"playbook_dir": place.playbook_folder, "role_path": place.role_folder}
    filled = _EXPRESSION.sub(lambda found: f"\0{known[found[1]] or '.'}" if found[1] in known else "*", name)
    return re.sub(r"\s+\w+=.*", "", filled).strip()


def _flattened(tasks: Any) -> Iterator[dict[str, Any]]:
    for task in mappings(tasks):
        yield task
        yield from _flattened(task.get("block"))
        yield from _flattened(task.get("always"))


def _task(body: dict[str, Any], place: _Place) -> Task:
    name = next(iter(strings(body.get("name"))), "")
    module = "" if "block" in body else next((key for key in body if not _TASK_KEYWORD.fullmatch(key)), "")
    arguments = body.get(module) if module else {}
    if module in ("action", "local_action"):
        given = arguments if isinstance(arguments, dict) else {"module": arguments}
        module, _, rest = _EXPRESSION.sub(r"{{\1}}", "".join(strings(given.get("module")))).strip().partition(" ")
        module = "package" if "pkg_mgr" in module else module
        arguments = _arguments(rest) | {key: value for key, value in given.items() if key != "module"}
    more = next(iter(mappings(body.get("args"))), {})
    return Task(name, module.rpartition(".")[2], more | _arguments(arguments), place.role, place.imported)


def _arguments(given: Any) -> dict[str, Any]:
    if isinstance(given, str) and given:
        return {"cmd": given, **dict(re.findall(r"(?<!\S)(\w+)=[\"']?((?:\{\{.*?\}\}|[^\s\"'])+)", given))}
    return given if isinstance(given, dict) else {}


def _set_by(body: dict[str, Any], task: Task) -> list[str]:
    loops = [name for control in mappings(body.get("loop_control")) for name in strings(list(control.values()))]
    return [*strings(body.get("register")), *loops, *(task.arguments if task.module == "set_fact" else ())]
