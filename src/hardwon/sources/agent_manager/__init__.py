"""The names and groups that agent-manager gives to conversations. Prompts and screen captures are not read."""

from collections.abc import Iterator
from typing import ClassVar

from hardwon.sources.agent_manager.state import session_columns, snapshot, state_file
from hardwon.sources.connector import Folders, SourceSettings
from hardwon.text.plain import one_line, printable
from hardwon.types.documents import Entry, Found, Pipeline

COLUMNS = ("id", "name", "group_name", "agent_session_id", "retired_agent_session_id")


class AgentManagerConnector:
    pipeline: ClassVar[Pipeline] = "labels"

    class Settings(SourceSettings, frozen=True, kw_only=True):
        path: str = ""
        """Default: where agent-manager keeps it."""

    def __init__(self, settings: Settings, folders: Folders) -> None:
        self._path = settings.path

    def scan(self) -> Iterator[Found]:
        file = state_file(self._path)
        with snapshot(file) as state:
            known = session_columns(state)
            selected = ", ".join(name if name in known else "''" for name in COLUMNS)
            rows = state.execute(f"SELECT {selected} FROM sessions ORDER BY id").fetchall()
        for row in rows:
            id_, name, group, *conversations = (one_line(printable(str(value or ""))) for value in row)
            if any(conversations):  # A plain terminal has none, and Codex only once agent-manager has found its file.
                data = {"name": name, "group": group, "conversations": list(filter(None, conversations))}
                yield Entry(key=id_, path=f"{file}#{id_}", kind="label", data=data)
