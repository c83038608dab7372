"""How far the record store has read each stream, and how far each stream goes."""

from hardwon.log.streams import Head, Log
from hardwon.projections.records import Records


def cursors(records: Records) -> dict[str, Head]:
    return {stream: Head(seq, id_) for stream, seq, id_ in records.db.execute("SELECT stream, seq, id FROM cursors")}


def heads(log: Log) -> dict[str, Head]:
    return {stream.name: head for stream in log.streams() if (head := log.head(stream)).seq}
