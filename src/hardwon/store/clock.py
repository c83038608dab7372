"""Times for what a person does, which keep their order when the clock is set back."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from hardwon.store.records import Records
from hardwon.types.events import EventType, now, stamp


def later(records: Records, project: str, *types: EventType[Any]) -> str:
    """Now, or just after the project's newest event of these types if that is later."""
    clause, values = records.where(project=project, type=[type_.name for type_ in types])
    ((newest,),) = records.db.execute(f"SELECT max(time) FROM events{clause}", values)
    with suppress(TypeError, ValueError, OverflowError):  # there is none, or it has no usable time
        return max(now(), stamp(datetime.fromisoformat(newest) + timedelta(milliseconds=1)))
    return now()
