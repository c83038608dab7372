"""How far the record store has read each stream, and how far each stream goes."""

from hardwon.log.streams import Head, Log, Stream
from hardwon.store.records import Records


def cursors(records: Records, only: Stream | None = None) -> dict[str, Head]:
    sql = "SELECT stream, seq, id FROM cursors"
    rows = records.db.execute(f"{sql} WHERE stream = ?", [only.name]) if only else records.db.execute(sql)
    return {stream: Head(seq, id_) for stream, seq, id_ in rows}


def heads(log: Log) -> dict[str, Head]:
    return {stream.name: head for stream in log.streams() if (head := log.head(stream)).seq}


def losses(done: dict[str, Head], ends: dict[str, Head]) -> list[str]:
    """The streams that no longer hold all that was read from them."""
    return [
        f"The log has lost events {end + 1} to {cursor.seq} of stream {name}. "
        "`mem merge BACKUP` or `mem ingest` may bring them back."
        for name, cursor in done.items()
        if (end := ends.get(name, Head()).seq) < cursor.seq
    ]
