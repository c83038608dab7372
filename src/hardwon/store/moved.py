"""What `mem project split` leaves behind: lines whose events live on in another project."""

from hardwon.log import lines
from hardwon.store.store import Store


def drop_moved(store: Store) -> None:
    """Or a push of the old project would take them along, and forgetting it would erase them in the new one.

    A merge with an older copy brings such lines back. Call it inside `writing`.
    """
    store.catch_up(finish=False)
    records = store.indexes.records
    revised = records.db.execute("SELECT id, project, revision FROM events WHERE revision > 0")
    live, projects = {id_: (project, revision) for id_, project, revision in revised}, records.projects()
    for stream in store.log.streams():
        key = projects.canonical(stream.project)
        if gaps := {
            event.seq: lines.placeholder(lines.LOST, event.seq, event.id)
            for event, _ in store.log.read(stream)
            if event.type != lines.LOST and (now := live.get(event.id)) and now[0] != key and now[1] > event.revision
        }:
            store.log.replace(stream, gaps)
