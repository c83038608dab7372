"""`mem push` and `mem pull`. The two logs' heads are the only state, so either can be cut short and run again."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from hardwon.config import did_you_mean
from hardwon.errors import HardwonError, NotFound
from hardwon.ingest.redacting import redact_again
from hardwon.log.lines import LOST
from hardwon.log.streams import Stream
from hardwon.log.transfer import Diverged
from hardwon.store.authors import pulled_writers
from hardwon.store.embed import embed_if_possible
from hardwon.store.projects import Project, Projects
from hardwon.store.store import Store
from hardwon.team.admission import admit, beyond_head, parse
from hardwon.team.ownership import Ownership
from hardwon.team.remote import Remote
from hardwon.team.wire import UNNAMED, Identity, StreamHead, TeamProject, Withheld, batches


class Moved(Struct):
    """What one push or pull did for one project."""

    project: str
    events: int = 0
    withheld: list[Withheld] = []
    problems: list[str] = []
    """Streams that could not go on. The others did."""


def push(store: Store, remote: Remote, projects: Sequence[str], *, archive: bool = False) -> list[Moved]:
    """Send what this store learnt itself about these projects. What it pulled is never sent back."""
    redact_again(store)
    with store.writing():  # an erasure that was cut short is finished before anything leaves
        known = store.records.projects()
        chosen = [known.get(key) for key in dict.fromkeys(map(known.find, projects))]
    identity = remote.identity()
    return [_push_project(store, remote, identity, project, archive) for project in chosen if project]


def pull(store: Store, remote: Remote, projects: Sequence[str], *, archive: bool = False) -> list[Moved]:
    """Fetch what the team knows about these projects, by their names on the server."""
    offered = remote.identity().projects
    chosen = {name.casefold(): _offered(offered, name) for name in projects}
    before = {stream: store.log.head(stream).seq for stream in store.log.streams()}
    moved = [_pull_project(store, remote, project, archive) for project in chosen.values()]
    redact_again(store, before)  # the server's rules may be older
    embed_if_possible(store)
    return moved


def _push_project(store: Store, remote: Remote, identity: Identity, project: Project, archive: bool) -> Moved:
    projects, user = store.records.projects(), identity.user or UNNAMED
    streams = [stream for stream in store.log.streams() if projects.canonical(stream.project) == project.key]
    keys = list(dict.fromkeys([project.key, *(stream.project for stream in streams)]))
    shared = _counterpart(identity.projects, project, keys)
    if not (shared and set(keys) <= set(shared.keys)):
        shared = remote.share(shared.name if shared else project.name, keys)
    heads = {head.name: head for head in remote.streams(shared.keys[0])}
    pulled, moved = pulled_writers(store.records, user), Moved(shared.name)
    # A writer that was not pulled is this home, now or before it was copied, or a home that was merged in.
    # Memory first: it holds the erasures, which must not wait behind a long archive.
    for stream in sorted(streams, key=lambda stream: stream.kind != "memory"):
        head = heads.get(stream.name) or StreamHead(stream.name, "" if stream.writer in pulled else user, 0, "")
        if _travels(stream, archive) and (head.author == user or stream.writer == store.writer):
            _attempt(moved, _push_stream, store, remote, stream, head)
    return moved


def _counterpart(offered: list[TeamProject], project: Project, keys: list[str]) -> TeamProject | None:
    """Both the name and a key must agree. Either alone could send history to people it is not meant for."""
    related = [shared for shared in offered if not set(shared.keys).isdisjoint(keys)]
    by_name = sorted(related, key=lambda shared: shared.name.casefold() != project.name.casefold())
    if same := next((shared for shared in by_name if _is_called(project, shared.name)), None):
        return same
    if related:
        raise HardwonError(
            f'The server files "{project.name}" under "{related[0].name}". If that is right, run '
            f'`mem project rename "{project.name}" "{related[0].name}"` and push again.'
        )
    if any(shared.name.casefold() == project.name.casefold() for shared in offered):
        raise HardwonError(
            f'The server\'s "{project.name}" has another git remote or folder than yours. If they are one project, '
            f'`mem pull "{project.name}"` says how to merge them; if not, use `mem project rename`.'
        )
    return None


def _is_called(project: Project, name: str) -> bool:
    return name.casefold() in map(str.casefold, [project.name, *project.given_names])


def _push_stream(moved: Moved, store: Store, remote: Remote, stream: Stream, head: StreamHead) -> None:
    _check_agreement(store, stream, head)
    seq, end = head.seq, store.log.head(stream).seq
    with store.reporter.task(f"Pushing {stream.kind}", max(end - seq, 0)) as advance:
        while seq < end:
            with store.locked():  # so that only what is committed leaves
                batch = next(batches(store.log, stream, seq))
            moved.withheld += remote.append(stream, batch).withheld
            moved.events += len(batch)
            seq += len(batch)
            advance(len(batch))


def _offered(offered: list[TeamProject], name: str) -> TeamProject:
    if found := next((each for each in offered if name.casefold() in (each.name.casefold(), *each.keys)), None):
        return found
    hint = did_you_mean(name, [each.name for each in offered])
    raise NotFound(f'The server has no project "{name}" that you may read{hint}.')


def _pull_project(store: Store, remote: Remote, shared: TeamProject, archive: bool) -> Moved:
    before, moved = store.records.projects(), Moved(shared.name)
    for own in filter(None, map(before.get, shared.keys)):
        if not _is_called(own, shared.name):
            raise HardwonError(
                f'Pulling would make your "{own.name}" a part of the server\'s "{shared.name}". If that is right, '
                f"give it that name first, with `mem project rename` or `mem project merge`."
            )
    heads = [(Stream.parse(head.name), head) for head in remote.streams(shared.keys[0])]
    # The server's own streams first: they name the project and its authors, and hold the team's erasures.
    for stream, head in sorted(heads, key=lambda pair: (pair[0].kind != "memory", bool(pair[1].author))):
        if _travels(stream, archive) and stream.project in shared.keys:
            _attempt(moved, _pull_stream, store, remote, stream, head, shared.keys)
    _warn_of_namesake(store, before, shared)
    return moved


def _pull_stream(moved: Moved, store: Store, remote: Remote, stream: Stream, head: StreamHead, keys: list[str]) -> None:
    _check_agreement(store, stream, head)
    with store.reporter.task(f"Pulling {stream.kind}", max(head.seq - store.log.head(stream).seq, 0)) as advance:
        while (seq := store.log.head(stream).seq) < head.seq:
            sent = parse(remote.read(stream, max(seq - 1, 0)))  # with our last event again, which must be the same
            if seq and len(sent) == 1:  # the next line fills a batch by itself
                sent += parse(remote.read(stream, seq))
            with store.writing():
                if not (new := beyond_head(store, stream, sent)):
                    return
                # The server cannot know what else is stored here, and ids span projects.
                ownership = Ownership(store.records, set(map(store.records.projects().canonical, keys)))
                moved.withheld += admit(store, stream, new, ownership)
            moved.events += len(new)
            advance(len(new))


def _warn_of_namesake(store: Store, before: Projects, shared: TeamProject) -> None:
    projects, own = store.records.projects(), before.named(shared.name)
    if own and projects.canonical(own) != projects.canonical(shared.keys[0]):
        mine, theirs = projects.name(own), projects.name(shared.keys[0])
        store.reporter.warn(
            f'Your "{mine}" and the team\'s "{theirs}" have different git remotes or folders. If they are one '
            f'project, run `mem project merge "{mine}" "{theirs}"`.'
        )


def _travels(stream: Stream, archive: bool) -> bool:
    return stream.kind == "memory" or (archive and stream.kind == "archive")


def _check_agreement(store: Store, stream: Stream, head: StreamHead) -> None:
    """If this log reaches as far as the server's, it must have the same event there."""
    own = next((event for event, _ in store.log.read(stream, head.seq - 1)), None) if head.seq else None
    if own and own.id != head.id and own.type != LOST:
        raise Diverged(stream, head.seq)


def _attempt(moved: Moved, move: Callable[..., None], *arguments: object) -> None:
    try:
        move(moved, *arguments)
    except Diverged as error:
        advice = "Move this store aside, run `mem pull` in a new one, and `mem merge` the old one into it."
        moved.problems.append(f"{error} A restored backup does that. {advice}")
