"""The server's end of push and pull. Each function takes the whole store and the caller."""

from collections.abc import Sequence
from typing import get_args

from hardwon.errors import Forbidden, NotFound
from hardwon.log.streams import Stream
from hardwon.store.authors import claims
from hardwon.store.events import PROJECT, WRITER, ProjectData, WriterData
from hardwon.store.features import Features
from hardwon.store.filing import checked_name, record
from hardwon.store.nodes import find_node, presented
from hardwon.store.store import Access, Store, healing
from hardwon.team.admission import NOT_YOURS_TO_ERASE, Line, admit, beyond_head, objections_to_push, parse
from hardwon.team.ownership import Ownership
from hardwon.team.rights import EVERY, Caller
from hardwon.team.validation import Refused, try_folds, validate
from hardwon.team.wire import UNNAMED, Identity, Receipt, Right, StreamHead, TeamProject, batches
from hardwon.types.events import SHARED, new_id, now
from hardwon.types.nodes import Node
from hardwon.upkeep import forget as forgetting


@healing
def identity(store: Store, caller: Caller) -> Identity:
    view = caller.view(store)
    projects, held = view.records.projects(), {stream.project for stream in store.log.streams()}
    listed = []
    for project in projects:
        merged = sorted(key for key in held - {project.key} if projects.canonical(key) == project.key)
        right = next(right for right in get_args(Right) if view.access.may(right, project.key))
        listed.append(TeamProject(project.name, [project.key, *merged], right))
    return Identity(caller.name, listed)


def share(store: Store, caller: Caller, name: str, keys: Sequence[str]) -> TeamProject:
    """Make `keys` part of the project `name`, which is created if it is new.

    The server records the name itself, so that nothing pushed decides which rights a project falls under.
    """
    name = checked_name(name)
    with store.writing():
        projects = store.records.projects()
        access = caller.access(projects)
        known = next((project for project in projects if project.name.casefold() == name.casefold()), None)
        if not (access.may("write", known.key) if known else caller.write & {EVERY, name.casefold()}):
            raise Forbidden(f'You may not write to a project "{name}". Ask the server\'s admin for that right.')
        target = known.key if known else keys[0]
        joining = [key for key in dict.fromkeys(map(projects.canonical, keys)) if not known or key != target]
        for key in joining:
            is_merge = known and access.may("admin", target) and access.may("admin", key)
            if key == SHARED or (projects.get(key) and not is_merge):
                raise Forbidden(f'A part of this project cannot be filed under "{name}". Ask the server\'s admin.')
        if joining or not store.records.events(WRITER, project=target):
            record(store, [(target, ProjectData(name=known.name if known else name))])
        for key in set(joining) - {target}:  # straight to the log: `append` would rebuild the indexes for each
            merge = PROJECT.draft(new_id(), ProjectData(into=target), key, time=now())
            store.log.append(Stream(store.writer, key, "memory"), [merge])
    return next(project for project in identity(store, caller).projects if project.keys[0] == target)


@healing
def stream_heads(store: Store, caller: Caller, project: str) -> list[StreamHead]:
    projects, authors = caller.view(store).records.projects(), claims(store.records)
    key = projects.find(project)
    return [
        StreamHead(stream.name, authors.get(stream.writer, ""), *store.log.head(stream))
        for stream in store.log.streams()
        if projects.canonical(stream.project) == key
    ]


@healing
def read_lines(store: Store, caller: Caller, stream: Stream, after: int) -> bytes:
    """One batch; empty at the stream's end."""
    _project_of(caller.view(store), stream)
    return b"".join(next(batches(store.log, stream, after), []))


@healing
def accept(store: Store, caller: Caller, stream: Stream, content: bytes) -> Receipt:
    """Append pushed lines. When it returns they are on disk; on `Refused`, those before that event are."""
    user = caller.name or UNNAMED
    _may_push(store, caller, stream, user)  # before the costly validation, and again under the lock
    sound, refusal = _validated(store.features(), parse(content), user)
    with store.writing():
        project, access = _may_push(store, caller, stream, user)
        new = beyond_head(store, stream, sound)
        try:
            try_folds(store.features(), project, [event for event, _ in new])
        except Refused as error:
            new, refusal = [line for line in new if line[0].seq < error.seq], error
        withheld = []
        if new:
            _claim(store, stream.writer, project, user)
            objections = objections_to_push(store.records, stream, [event for event, _ in new])
            withheld = admit(store, stream, new, Ownership(store.records, [project], access), objections)
    if refusal:
        raise refusal
    return Receipt(store.log.head(stream).seq, withheld)


def forget_node(store: Store, caller: Caller, node_id: str, *, dry_run: bool = False) -> list[Node]:
    """Erase a node for everyone, if the caller is its author or an admin. Returns all the nodes that go."""
    with store.writing():
        view = caller.view(store)
        node = find_node(view, node_id)
        if not view.access.may("write", node.project):
            raise Forbidden("You may not write to this project.")
        plan = forgetting.plan_forget(view, ids=[node.id])
        if not Ownership(store.records, [node.project], view.access).may_erase(plan.records):
            raise Forbidden(f"{NOT_YOURS_TO_ERASE.capitalize()}.")
        going = [presented(view.records, each) for each in plan.nodes]
        if not dry_run:
            forgetting.forget(view, plan)
    return going


def _project_of(view: Store, stream: Stream) -> str:
    project = view.records.projects().get(stream.project)
    if not (project and view.access.may("read", project.key)):
        raise NotFound(f"There is no project with the key {stream.project}.")
    return project.key


def _may_push(store: Store, caller: Caller, stream: Stream, user: str) -> tuple[str, Access]:
    view = caller.view(store)
    project = _project_of(view, stream)
    if not view.access.may("write", project):
        raise Forbidden("You may not write to this project.")
    # A writer that has streams here and was never claimed is this server, or one of its replicas.
    is_new = all(known.writer != stream.writer for known in store.log.streams())
    if claims(store.records).get(stream.writer, user if is_new else None) != user:
        advice = "If your user name changed, delete the file `writer` in your store, which then starts new streams."
        raise Forbidden(f"Stream {stream.name} belongs to someone else. {advice}")
    return project, view.access


def _validated(features: Features, parsed: list[Line], user: str) -> tuple[list[Line], Refused | None]:
    for count, (event, line) in enumerate(parsed):
        try:
            validate(features, event, line, user)
        except Refused as refusal:
            return parsed[:count], refusal
    return parsed, None


def _claim(store: Store, writer: str, project: str, user: str) -> None:
    """Once in each project, since projects are pulled one by one."""
    if writer == store.writer:
        raise Forbidden("That writer is the server itself.")
    if not store.records.events(WRITER, project=project, about=writer):
        store.append(project, [WRITER.draft(new_id(), WriterData(user), writer, time=now())])
