"""A conversation that moves into another repository. Each leg is filed as a transcript of the project that it is in."""

import os
import re
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hardwon.agents.transcripts.reader import open_transcript
from hardwon.ids import stable_id
from hardwon.places import KnownPlace, cloned_at, is_within, locate, recognise, spelling
from hardwon.store.exclusions import Exclusions
from hardwon.store.projects import Projects
from hardwon.types.events import stamp
from hardwon.types.turns import Place, Transcript, Turn

_SCRATCH = re.compile(r"(?:/private)?/(?:tmp|var/tmp|var/folders)(?:/|$)|.*/appdata/local/temp(?:/|$)")
_TURNS_TO_JUDGE = 200


class Walls(Struct, frozen=True):
    """What a reader must know of the projects, without the store."""

    known: tuple[KnownPlace, ...] = ()
    exclusions: Exclusions = Exclusions()
    excluded: frozenset[str] = frozenset()
    """The keys of the projects that `exclusions` covers by a name."""
    named: bool = False
    """The user chose the project, so a folder that cannot be asked is not in doubt."""

    @classmethod
    def of(cls, projects: Projects, exclusions: Exclusions, named: bool) -> "Walls":
        excluded = (p.key for p in projects if exclusions.covers_project(p.name, *p.given_names, *p.remotes))
        return cls(tuple(projects.places()), exclusions, frozenset(excluded), named)


class Legs:
    def __init__(self, transcript: Transcript, project: str, walls: Walls) -> None:
        self._first, self._project, self._walls = transcript, project, walls
        self._root, self._remote = locate(transcript.place.folder)
        self._gone: list[str] = []
        self._at: dict[str, Transcript] = {}
        self._is_excluded = cache(self._excludes)

    def of(self, turn: Turn) -> Transcript:
        """The transcript that this turn counts to: the file's own, or one for another project."""
        if turn.place.folder not in self._at:
            self._at[turn.place.folder] = self._leg_at(turn.place.folder)
        return self._at[turn.place.folder]

    def others(self) -> list[Transcript]:
        """Those met so far, but for the file's own."""
        return list({leg.key: leg for leg in self._at.values() if leg is not self._first}.values())

    def is_excluded(self, turn: Turn) -> bool:
        """Also a tool call that reaches into an excluded project from outside."""
        if self._walls.exclusions == Exclusions():
            return False
        path = turn.call.path if turn.call else ""
        if path and turn.call and turn.call.kind != "command" and not os.path.isdir(path):
            path = os.path.dirname(path)
        reached = os.path.normpath(os.path.join(turn.place.folder, path)) if path else ""
        return self._is_excluded(turn.place.folder) or (bool(reached) and self._is_excluded(reached))

    def _leg_at(self, folder: str) -> Transcript:
        if not (place := self._elsewhere(folder)):
            return self._first
        return replace(self._first, key=stable_id(self._first.key, "leg", place[1] or place[0]), place=Place(*place))

    def _excludes(self, folder: str) -> bool:
        walls = self._walls
        if walls.exclusions.covers_path(folder):
            return True
        place = self._elsewhere(folder, doubting=True)
        return bool(place) and (
            walls.exclusions.covers(folder, *place) or recognise(walls.known, *place) in walls.excluded
        )

    def _elsewhere(self, folder: str, doubting: bool = False) -> tuple[str, str] | None:
        """The root and the remote, if the folder belongs to another project than the conversation's first."""
        if not folder or folder == self._first.place.folder:
            return None
        root, remote = locate(folder)
        here, start = spelling(root), spelling(self._root)
        project = recognise(self._walls.known, root, remote)
        if here == start or project == self._project or (remote and remote == self._remote):
            return None
        if os.path.exists(os.path.join(root, ".git")):
            return root, remote
        if is_within(start, here) or (not project and (is_within(here, start) or _SCRATCH.match(here))):
            return None
        if not (project or doubting) and (os.path.isdir(root) or self._walls.named):
            return None
        # It is gone, and may have been a repository.
        if not (earlier := next((gone for gone in self._gone if is_within(root, gone)), "")):
            self._gone.append(root)
        return earlier or root, ""


def predates_clone(transcript: Transcript, file: Path) -> bool:
    """Whether it may have been held in another repository than the one that is in its folder now.

    It began before that was cloned, and the files that it worked on do not show it to be the same one.
    """
    root, remote = locate(transcript.place.folder)
    if transcript.place.remote or not (remote and (cloned := cloned_at(root))):
        return False
    turns = open_transcript(file).turns()
    first = next(turns, None)
    if not (first and "" < first.time < stamp(datetime.fromtimestamp(cloned, UTC))):
        return False
    calls = (turn.call for turn in islice(turns, _TURNS_TO_JUDGE) if turn.call and turn.call.kind in ("read", "edit"))
    paths = {os.path.join(transcript.place.folder, call.path) for call in calls if call.path}
    # Every repository has a README.md and a src/, so only deeper paths tell.
    telling = [path for path in paths if is_within(path, root) and os.path.dirname(path) != root and path != root]
    return 2 * sum(map(os.path.exists, telling)) <= len(telling)
