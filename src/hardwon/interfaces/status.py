"""Where things stand on this machine, and the most useful thing to do next."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from hardwon.brief.show import brief
from hardwon.home import current_generation, default_home, is_paused
from hardwon.interfaces.install.wiring import choose, is_wired
from hardwon.store.events import TRANSCRIPT
from hardwon.store.filing import project_at
from hardwon.store.store import Store


class Status(Struct, frozen=True):
    home: str
    paused: bool
    agents: list[str]
    """Those that are connected."""
    transcripts: int = 0
    projects: int = 0
    newest: str = ""
    project: str = ""
    """The current folder's."""
    brief_lines: int = 0
    next_step: str = ""


def status(read_store: Callable[[], Store], folder: str) -> Status:
    """A home that does not exist yet is not made."""
    home = default_home()
    connected = [agent.name for agent in choose([]) if is_wired(agent)]
    found = Status(home, is_paused(home), connected)
    if current_generation(home):
        records = (store := read_store()).records
        projects = records.projects()
        found = replace(
            found,
            transcripts=records.count_events(TRANSCRIPT),
            projects=len(list(projects)),
            newest=records.newest_turn(),
        )
        if key := project_at(projects, folder):
            found = replace(found, project=projects.name(key), brief_lines=len(brief(store, key).points))
    return replace(found, next_step=_next_step(found))


def _next_step(found: Status) -> str:
    if found.paused:
        return "`mem resume` starts learning again."
    if not found.agents:
        return "`mem install` connects your agents" + (
            "." if found.transcripts else ", and `mem demo` shows what you get."
        )
    if not found.transcripts:
        return "`mem ingest` reads your agents' history."
    if not found.project:
        return "`mem project list` shows the projects, and `mem query` searches them all."
    if not found.brief_lines:
        return "`mem remember` adds a rule to the brief, and `mem curate` has your agent write it."
    return "`mem brief` shows what agents are told here, and `mem review` lets you tend it."
