"""Reading only the best of a fold's rows, so that a note costs the same in a long history."""

from typing import TypeVar

from hardwon.store.records import Records, Table, decoder

T = TypeVar("T")


def best_rows(records: Records, table: Table[T], project: str, most: int, least_rank: float = 0.0) -> list[T]:
    clause, values = records.where(project=project)
    sql = f"SELECT data FROM {table.name}{clause} AND rank >= ? ORDER BY rank DESC, key DESC LIMIT ?"
    return [decoder(table.shape).decode(data) for (data,) in records.db.execute(sql, [*values, least_rank, most])]
