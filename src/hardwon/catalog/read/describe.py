"""From a playbook's path, comments and contents to what it does, and to what."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from hardwon.catalog.playbook_types import PlaybookMetadata
from hardwon.catalog.read.actions import LIGHT_VERBS, UNSTATED, Verb, verbs
from hardwon.catalog.read.plain_yaml import strings
from hardwon.catalog.read.plays import Contents, Task
from hardwon.catalog.read.words import ENVIRONMENT_OF, SHELVES, content, split, word_set
from hardwon.text.plain import clip, one_line

MOST_NAMES, MOST_STEPS = 30, 120
_ENTRY_NAMES = word_set("main site index play playbook playbooks pb all run default ansible role roles apply")
_MANNERS = word_set("rolling fresh full daily nightly weekly monthly manual automatic previous")
_ENVIRONMENT_SHELVES = word_set("env envs environment environments inventories stages")
_SWITCHES = {"on": "enable", "off": "disable", "up": "deploy", "down": "stop"}  # banner_on.yml, wiki/down.yml
_STATES = {"absent": "remove", "stopped": "stop", "restarted": "restart", "reloaded": "restart", "started": "start"}
_INSTALLERS = re.compile(
    r"apt|yum|dnf|package|pip|snap|apk|pacman|helm|k8s|(docker|podman)_(container|compose\w*|stack)"
)
_PLACERS = word_set("template get_url git")
_COMMANDS = word_set("command shell raw script win_command win_shell")
_PLUMBING = word_set("""
    apt yum dnf package service systemd systemd_service file copy template lineinfile blockinfile uri get_url debug
    pause set_fact stat assert fail meta wait_for docker_container docker_compose docker_compose_v2 unarchive git pip
""")
"""Modules that any playbook may use, and that so say nothing about this one."""


def describe(
    key: str, path: str, text: str, contents: Contents, service_folders: Collection[str], title: str = ""
) -> PlaybookMetadata:
    """`service_folders` are those with a `main.yml` or the like: their other playbooks concern the same service.

    `title` is the repository's. A playbook whose path names nothing, such as `stop.yml`, acts on what that names.
    """
    file = PurePosixPath(key)
    comment = _opening_comment(text)
    titles = [_without_jinja(play) for play in contents.titles]
    action, verb = _action(file, titles, comment, contents)
    environment = _environment(file, titles, contents.hosts)
    folders = [name for part in file.parent.parts if part != environment and (name := _subject(part, None))]
    own = _subject(file.stem, verb)
    # Of many plays or roles, the first only prepare, and no one names the whole.
    is_simple = contents.plays <= 3
    named = [_subject(play, _leading_verb(play)) for play in titles if is_simple]
    roles = [_subject(role, verb) for role in contents.roles if role != "common"]
    if folders and (str(file.parent) in service_folders or not own):
        service = " ".join(dict.fromkeys(f"{folders[-1]} {own}".split()))
    else:
        first_task = [_subject(task.name, _leading_verb(task.name)) for task in contents.tasks[:1]]
        fallbacks = (
            [*roles[-1:], *first_task] if is_simple and len(contents.imports) < 2 and not _whole_verb(file.stem) else []
        )
        service = next(filter(None, [own, *named, *fallbacks]), _bare(file.stem))
    whole = [] if own or folders else [_subject(title, _leading_verb(title))]
    # Beside the service's own role, the others are what it stands on: java is no name for jenkins.
    footing = [role for role in roles if not set(role.split()) & set(service.split())]
    footing = footing if len(footing) < len(roles) else []
    about_roles = [contents.role_descriptions.get(role, "") for role in contents.roles if len(contents.roles) <= 3]
    about_roles = [text for text in about_roles if text and not text.startswith("your ")]  # a template's
    hosts = [word for pattern in contents.hosts for word in re.findall(r"[^\W\d][\w-]*", _without_jinja(pattern))]
    tags = [tag.strip() for tags in contents.tags for tag in _without_jinja(tags).split(",")]
    # Its own tasks come first, for a long role would leave no room for them.
    tasks = sorted((task for task in contents.tasks if not task.imported), key=lambda task: bool(task.role))
    imports = [*map(_subject_of_import, contents.imports), *map(_without_jinja, contents.footing)]
    if len(contents.imports) == 1 and not tasks:
        imports += map(_step, contents.tasks)
    return PlaybookMetadata(
        path=path,
        service=service,
        action=action,
        environment=environment,
        description=clip(". ".join(_distinct([*titles[: 3 * is_simple], comment, *about_roles])), 700),
        tags=_distinct([*folders, *tags, *hosts], without={"all", "localhost", "always", "never"})[:MOST_NAMES],
        aliases=_distinct([own, *whole, *named, *roles], without={service, *footing})[:MOST_NAMES],
        steps=_distinct([*titles[3 * is_simple :], *footing, *map(_step, tasks)])[:MOST_STEPS],
        imports=_distinct(imports)[:MOST_NAMES],
        is_test=_is_test(file, contents),
    )


def _is_test(file: PurePosixPath, contents: Contents) -> bool:
    """`test` alone may be an environment, or a playbook that checks a service, so it takes an import as well."""
    words = split(str(file))
    return "tests" in file.parent.parts or bool(contents.imports and {"test", "tests", "ci"}.intersection(words))


def is_entry(key: str) -> bool:
    """Whether the file's name leaves the service to its folder, as `main.yml` and `install.yml` do."""
    stem = PurePosixPath(key).stem
    verb = next(verbs(split(stem)), None)
    return not _subject(stem, verb) and (verb is None or "deploy" in verb.actions)


def _subject(name: str, verb: Verb | None) -> str:
    """A name without its action, environment and numbering: `02-deploy-wiki-prod` gives `wiki`."""
    words = split(_without_jinja(name))
    for found in verbs(words):
        if (verb and found.actions == verb.actions) or len(found.places) == len(words):
            words = [word for place, word in enumerate(words) if place not in found.places]
            break
    words = [word for word in content(words) if word not in ENVIRONMENT_OF and word not in _ENTRY_NAMES | _MANNERS]
    words = words[1:] if len(words) > 1 and words[0] in LIGHT_VERBS else words
    return "" if all(word.rstrip("0123456789") in SHELVES for word in words) else " ".join(words)


def _bare(stem: str) -> str:
    return " ".join(word for word in split(stem) if word not in _MANNERS) or stem


def _subject_of_import(key: str) -> str:
    return next(
        filter(
            None, (_subject(part, _leading_verb(part)) for part in reversed(PurePosixPath(key).with_suffix("").parts))
        ),
        "",
    )


def _action(file: PurePosixPath, titles: Sequence[str], comment: str, contents: Contents) -> tuple[str, Verb | None]:
    """The file's name decides, then its folders, its play, its comment and at last what its tasks do."""
    stem = split(file.stem)
    # The first play often only validates, so the one that is named most like the file counts.
    main = max(titles, key=lambda title: len(set(stem) & set(split(title))), default="")
    titled = _leading_verb(main) if contents.plays <= 3 else None
    named = sorted(verbs(stem), key=lambda verb: not (titled and titled.actions == verb.actions))
    by_tasks = _action_of_tasks(contents)
    if not named and stem and stem[-1] in _SWITCHES:
        return ("remove" if (stem[-1], by_tasks) == ("down", "remove") else _SWITCHES[stem[-1]]), None
    # setup-backups.yml makes no backup, but deploy-rollback.yml does roll back.
    installs = [verb for verb in named if stem[verb.places[0]] in ("setup", "install", "configure")]
    named = installs or sorted(named, key=lambda verb: not titled and "deploy" in verb.actions)
    shelved = [verb for part in reversed(file.parent.parts) if (verb := _whole_verb(part))]
    # A folder such as deploy/ often holds every kind of playbook.
    stated = [*named, *(verb for verb in shelved if "deploy" not in verb.actions), titled]
    if by_tasks == UNSTATED:
        steps = [task.name for task in contents.tasks[:1]]
        stated += [*map(_leading_verb, [comment, *steps]), *(_whole_verb(task.module) for task in contents.tasks[:1])]
    for verb in filter(None, stated):
        return (by_tasks if by_tasks in verb.actions else _narrowest(verb)), verb
    return ("deploy" if by_tasks != "remove" and file.stem in ("main", "site") else by_tasks), None


def _narrowest(verb: Verb) -> str:
    """`purge_queue.yml` is taken to clean, not to remove, unless its tasks say so."""
    return "clean" if "clean" in verb.actions else verb.actions[0]


def _action_of_tasks(contents: Contents) -> str:
    for role in contents.roles if len(contents.roles) == 1 else ():
        if (verb := next(verbs(split(role)), None)) and "deploy" not in verb.actions:
            return _narrowest(verb)
    states = {_STATES.get(str(task.arguments.get("state")), "deploy") for task in contents.tasks if _has_state(task)}
    # Nearly every role removes or restarts something on its way to a deploy.
    if "deploy" in states or contents.roles or contents.imports or any(t.module in _PLACERS for t in contents.tasks):
        return "deploy"
    ranked = ("remove",) if states >= {"remove", "stop"} else ("start", "restart", "remove", "stop")
    return next((action for action in ranked if action in states), UNSTATED)


def _has_state(task: Task) -> bool:
    is_service = task.module in ("service", "systemd", "systemd_service")
    if _INSTALLERS.fullmatch(task.module):
        return True
    return task.arguments.get("state") in ("absent", "present") or (is_service and "state" in task.arguments)


def _leading_verb(sentence: str) -> Verb | None:
    """The verb of "Restart the wiki", "Run a backup" or "Wiki backup"; "Status page" has none."""
    words = split(sentence.partition(". ")[0])
    found = [verb for verb in verbs(words) if not words[verb.places[0]].endswith(("ing", "ed")) or verb.places == (0,)]
    nouns = [verb for verb in found if verb.places[0] and "deploy" not in verb.actions]
    if nouns and words[0] in LIGHT_VERBS:
        return nouns[0]
    if found and found[0].places[0] == 0:
        return found[0]
    return next((verb for verb in found if verb.places[0] == len(words) - 1 and len(words) <= 4), None)


def _whole_verb(name: str) -> Verb | None:
    words = split(name)
    return next((verb for verb in verbs(words) if len(verb.places) == len(words)), None)


def _environment(file: PurePosixPath, titles: Sequence[str], hosts: Sequence[str]) -> str | None:
    folders = file.parent.parts
    # "test" and "live" are ordinary words too: smoke-test.yml, "Live migration".
    in_stem = split(re.sub(r"from[-_]\w+", "", file.stem))
    in_stem = in_stem if any(verbs(in_stem)) and "smoke" not in in_stem else [w for w in in_stem if w != "test"]
    in_titles = [word for title in titles for word in split(title) if word not in ("test", "testing", "live", "stage")]
    in_hosts = [word for pattern in hosts for word in split(re.sub(r"![^:,]*", "", _without_jinja(pattern)))]
    for words in (in_stem, split(" ".join(folders)), in_hosts, in_titles):
        if found := {ENVIRONMENT_OF[word] for word in words if word in ENVIRONMENT_OF}:
            return found.pop() if len(found) == 1 else None
    return next((name for shelf, name in pairwise(folders) if shelf in _ENVIRONMENT_SHELVES), None)


def _opening_comment(text: str) -> str:
    """The comment above the first play, without rules, licences, commands and pointers to other files."""
    opening = re.match(r"(?:[ \t]*(?:#.*|---.*|%.*)?\n)*", text)
    blocks = re.split(r"\n[ \t#]*\n", opening[0] if opening else "")
    own = "\n".join(block for block in blocks if not re.search(r"the License|WARRANT", block))
    lines = [line.strip("#=-* \t") for line in re.findall(r"#.*", own)]
    noise = r"^!|://|\.ya?ml\b|ansible-playbook|copyright|licen[sc]e|^(vim?|code|author|usage|name|hosts):|\w=|yamllint|noqa"
    sentences = [sentence for line in lines for sentence in re.split(r"(?<=[.;!])\s+", line)]
    kept = [sentence for sentence in sentences if not re.search(noise, sentence, re.I)]
    return one_line(" ".join(kept)).rstrip(".;")


def _step(task: Task) -> str:
    """A task's name, with the program or the package that it concerns. No other argument is kept: it may be secret."""
    things = [] if task.module in _PLUMBING | _COMMANDS else [task.module.replace("_", " ")]
    if task.module in _COMMANDS:
        command = next(iter(strings(task.arguments.get("cmd"))), "")
        program = re.match(r"\s*(?:sudo )?(?:\S*/)?([a-z][\w.-]*(?: [a-z][a-z_-]*(?!\S)){0,2})(?!\S)", command)
        things += [program[1]] if program else []
    else:
        things += strings(task.arguments.get("name"))[:4]
        places = strings([task.arguments.get("image"), task.arguments.get("project_src")])
        things += [place.rstrip("/").rpartition("/")[2].partition(":")[0] for place in places]
    name = _without_jinja(task.name)
    extra = ", ".join(_distinct(thing for thing in map(_without_jinja, things) if thing.lower() not in name.lower()))
    return clip(f"{name} ({extra})" if name and extra else name or extra, 160)


def _without_jinja(text: str) -> str:
    return one_line(re.sub(r"\{\{.*?(\}\}|$)", " ", text, flags=re.S)).strip(" -:")


def _distinct(items: Iterable[str], without: Collection[str] = ()) -> tuple[str, ...]:
    return tuple(item for item in dict.fromkeys(items) if item and item not in without)
