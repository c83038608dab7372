"""agent-manager's session store."""

from typing import Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.interfaces.cli.terminal import Json, emit, paint, plural, say

agent_manager = typer.Typer(help="Copy agent-manager's session store into PostgreSQL.", no_args_is_help=True)


@agent_manager.command(context_settings={"allow_extra_args": True})
def copy(
    context: typer.Context,
    to: Annotated[str, typer.Option(metavar="DSN", help="Such as postgresql://USER@HOST/DATABASE.")],
    path: Annotated[str, typer.Option("--from", metavar="PATH", help="Default: agent-manager's own state.db.")] = "",
    schema: Annotated[str, typer.Option(help="One for each store.")] = "agent_manager",
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the copy of another store.")] = False,
    as_json: Json = False,
) -> None:
    """Make a schema hold what the store holds now, and verify it row for row. The store is only read."""
    if context.args:  # The parser's own complaint would quote them, and one may be the password.
        raise HardwonError("This command takes options only. If the DSN has spaces, put it in quotes.")
    from hardwon.sources.agent_manager.copy import copy_store

    report = copy_store(path, to, schema=schema, replace=replace)
    for table in report.tables:
        if table.mended:
            values = plural(table.mended, "value")
            say(f"mem: {table.name}: {values} held NUL or invalid UTF-8, which the copy has as U+FFFD.")
    if as_json:
        emit(report)
        return
    width = max(len(table.name) for table in report.tables)
    for table in report.tables:
        counts = {"added": table.added, "changed": table.changed, "removed": table.removed}
        drift = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        print(f"{paint(table.name.ljust(width))}  {plural(table.rows, 'row'):>10}  {paint(drift, 'dim')}".rstrip())
    rows = plural(sum(table.rows for table in report.tables), "row")
    print(f"Verified {rows} of {paint(report.source)} in schema {report.schema}.")
