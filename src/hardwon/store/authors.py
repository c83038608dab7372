"""Which writers are whose, in a store that has met a team server."""

from hardwon.store.events import WRITER
from hardwon.store.records import Records


def claims(records: Records) -> dict[str, str]:
    """Each writer that has pushed, with its user."""
    return {event.about: event.data.author for event in records.events(WRITER)}


def pulled_writers(records: Records, user: str = "") -> set[str]:
    """Servers, and the writers of users other than `user`."""
    servers = records.db.execute("SELECT DISTINCT writer FROM events WHERE type = 'writer' OR author != ''")
    return {writer for (writer,) in servers} | {writer for writer, author in claims(records).items() if author != user}
