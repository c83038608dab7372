"""Making a schema hold the same rows as some tables, in one transaction that commits only if it reads them back."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import psycopg
from psycopg.sql import SQL, Composed, Identifier

from hardwon.errors import HardwonError
from hardwon.sources.agent_manager.report import TableReport
from hardwon.sources.agent_manager.tables import Row, Table
from hardwon.store.postgres.migrations import migrate
from hardwon.store.postgres.server import connect

LEDGER = "hardwon_copy"
STEPS = (
    f"""CREATE TABLE {LEDGER} (name text COLLATE "C" PRIMARY KEY, key text[] NOT NULL, origin text NOT NULL,
        rows bigint NOT NULL, copied_at timestamptz NOT NULL)""",
)
"""The ledger lists the tables that a copy made, and no other table is ever touched. Those follow the store's shape."""
OWN_TABLES = (LEDGER, "migrations")
TYPES = {int: "bigint", float: "double precision", str: "text", bytes: "bytea"}
_UNFIT = re.compile("[\0\udc80-\udcff]")


def mirror(dsn: str, schema: str, tables: Sequence[Table], origin: str, replace: bool) -> list[TableReport]:
    with connect(dsn) as connection:
        try:
            _refuse_strangers(connection, schema)
            migrate(connection, schema, STEPS)
            with connection.transaction():
                return _Schema(connection, schema).take(tables, _UNFIT.sub("\ufffd", origin), replace)
        except psycopg.OperationalError as error:
            raise HardwonError(f"The copy broke off: {_reason(error)}. Run it again.") from None
        except psycopg.errors.InsufficientPrivilege as error:
            raise HardwonError(
                f"Nothing was copied: {_reason(error)}. The role needs CREATE on the database, and must own the schema."
            ) from None
        except psycopg.Error as error:
            raise HardwonError(f"Nothing was copied: {_reason(error)}. Mend that, or name another --schema.") from None


def _reason(error: psycopg.Error) -> str:
    """Without the server's detail, which quotes rows."""
    return error.diag.message_primary or str(error).partition("\n")[0]


def _refuse_strangers(connection: psycopg.Connection, schema: str) -> None:
    found = {name for (name,) in connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s", [schema])}
    if found and LEDGER not in found:
        raise HardwonError(f"Schema {schema} holds tables that no copy made. Name a new one with --schema.")


class _Schema:
    def __init__(self, connection: psycopg.Connection, name: str) -> None:
        self._connection, self._name = connection, name
        self._ledger = Identifier(name, LEDGER)

    def take(self, tables: Sequence[Table], origin: str, replace: bool) -> list[TableReport]:
        run = self._connection.execute
        run(SQL("LOCK TABLE {} IN EXCLUSIVE MODE").format(self._ledger))  # Copies take turns, and readers go on.
        earlier = run(SQL("DELETE FROM {} RETURNING name, key, origin").format(self._ledger)).fetchall()
        if not replace and (other := next((other for _, _, other in earlier if other != origin), None)):
            raise HardwonError(
                f"Schema {self._name} holds the copy of {other}. Name another with --schema, or add --replace."
            )
        named = {(f"store_{each.name}" if each.name in OWN_TABLES else each.name): each for each in tables}
        kept = {name for name, key, _ in earlier if name in named and named[name].key == key}
        for name in {name for name, _, _ in earlier} - kept:
            run(SQL("DROP TABLE IF EXISTS {}").format(Identifier(self._name, name)))
        entry = SQL("INSERT INTO {} VALUES (%s, %s, %s, %s, now())").format(self._ledger)
        for name, table in named.items():
            run(entry, [name, table.key, origin, len(table.rows)])
        return [self._take_table(name, table, name in kept) for name, table in named.items()]

    def _take_table(self, name: str, table: Table, is_ours: bool) -> TableReport:
        target, names = Identifier(self._name, name), [column.name for column in table.columns]
        fresh = self._reshape(target, table, is_ours)
        wanted = Counter(map(_fit, table.rows))
        before = self._rows(target, names)
        if before != wanted:
            self._write(target, names, wanted.elements())
            if (after := self._rows(target, names)) != wanted:
                wrong = max((wanted - after).total(), (after - wanted).total())
                raise HardwonError(
                    f"Nothing was copied: {wrong:,} of the rows of {name} read back differently. "
                    "Look for a trigger or a rule on that table."
                )
        for column in table.columns:
            if column.required and column.name in fresh:
                self._alter(target, SQL("ALTER {} SET NOT NULL").format(Identifier(column.name)))
        mended = sum(isinstance(value, str) and bool(_UNFIT.search(value)) for row in table.rows for value in row)
        return TableReport(name, len(table.rows), *_drift(before, wanted, list(map(names.index, table.key))), mended)

    def _reshape(self, target: Identifier, table: Table, is_ours: bool) -> set[str]:
        """Returns the new columns. A table is altered and not made again, so views and grants on it last."""
        present = self._columns(target) if is_ours else {}
        if not present:
            self._connection.execute(SQL("CREATE TABLE {} ()").format(target))
        wanted = {column.name: TYPES[column.kind] for column in table.columns}
        for name, _ in present.items() - wanted.items():
            self._alter(target, SQL("DROP {}").format(Identifier(name)))
        fresh = {name: type_ for name, type_ in wanted.items() if present.get(name) != type_}
        for name, type_ in fresh.items():
            definition = f'{type_} COLLATE "C"' if type_ == "text" else type_
            self._alter(target, SQL("ADD {} {}").format(Identifier(name), SQL(definition)))  # type: ignore[arg-type]
        if fresh.keys() & table.key:
            self._connection.execute(SQL("DELETE FROM {}").format(target))
            self._alter(target, SQL("ADD PRIMARY KEY ({})").format(_listed(table.key)))
        return set(fresh)

    def _columns(self, target: Identifier) -> dict[str, str]:
        query = """SELECT attname, format_type(atttypid, NULL) FROM pg_attribute
            WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped"""
        return dict(self._connection.execute(query, [target.as_string()]).fetchall())

    def _alter(self, target: Identifier, change: Composed) -> None:
        self._connection.execute(SQL("ALTER TABLE {} {}").format(target, change))

    def _rows(self, target: Identifier, names: Sequence[str]) -> Counter[Row]:
        return Counter(self._connection.execute(SQL("SELECT {} FROM {}").format(_listed(names), target), binary=True))

    def _write(self, target: Identifier, names: Sequence[str], rows: Iterable[Row]) -> None:
        self._connection.execute(SQL("DELETE FROM {}").format(target))  # TRUNCATE would block readers.
        with self._connection.cursor().copy(SQL("COPY {} ({}) FROM STDIN").format(target, _listed(names))) as copy:
            for row in rows:
                copy.write_row(row)


def _listed(names: Iterable[str]) -> Composed:
    return SQL(", ").join(map(Identifier, names))


def _fit(row: Row) -> Row:
    return tuple(_UNFIT.sub("\ufffd", value) if isinstance(value, str) else value for value in row)


def _drift(before: Counter[Row], after: Counter[Row], key: Sequence[int]) -> tuple[int, int, int]:
    """How many rows were added, changed and removed."""
    gone, come = before - after, after - before
    keys_gone, keys_come = ({tuple(row[at] for at in key) for row in rows} for rows in (gone, come))
    changed = len(keys_gone & keys_come) if key else 0
    return come.total() - changed, changed, gone.total() - changed
