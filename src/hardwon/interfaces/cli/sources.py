"""`mem ref` and `mem source`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from hardwon.errors import HardwonError
from hardwon.interfaces.cli.terminal import Json, emit, open_store, paint, plural, read_store, say
from hardwon.sources.reports import SourceReport, SourceStatus, SyncReport
from hardwon.types.documents import Pipeline

NAMED_PER_REASON = 5
NO_SOURCES = "There are no sources yet. Add one with `mem ref add` or `mem source add`."

ref = typer.Typer(help="Bring in documentation, searchable as level R and apart from memory.", no_args_is_help=True)
source = typer.Typer(help="Manage and sync every kind of source in config.yaml.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The source's name, such as `kubectl`.", show_default=False)]
ForProject = Annotated[str | None, typer.Option("--project", "-p", help="For this project only.", show_default=False)]
NoEmbed = Annotated[bool, typer.Option("--no-embed", help="Leave embedding to a later `mem embed`.")]


@ref.command("add")
def add_reference(
    name: Name,
    location: Annotated[
        str,
        typer.Argument(metavar="PATH", help="A folder, a file, an Obsidian vault, a git URL or s3://BUCKET/PREFIX."),
    ],
    git_ref: Annotated[
        str, typer.Option("--ref", help="Read this git branch, tag or commit.", show_default=False)
    ] = "",
    include: Annotated[list[str] | None, typer.Option(help="Read only these, as in .gitignore. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="Leave these out. Repeatable.")] = None,
    project: ForProject = None,
    no_embed: NoEmbed = False,
    as_json: Json = False,
) -> None:
    """Register documentation and sync it. Adding a name again replaces it."""
    from hardwon.sources.manage import add_source, reference_block

    chosen = {"include": include, "exclude": exclude, "project": project}
    block = reference_block(location, git_ref) | {key: value for key, value in chosen.items() if value}
    _finish(add_source(open_store(), name, block, embed=not no_embed), as_json)


@ref.command("list")
def list_references(as_json: Json = False) -> None:
    """List the sources of documentation."""
    print_sources("documents", as_json, "There is no documentation yet. Add some with `mem ref add NAME PATH`.")


@ref.command("remove")
def remove_reference(name: Name, as_json: Json = False) -> None:
    """Remove documentation from searches and from config.yaml."""
    remove_and_print(name, "documents", as_json)


@source.command("add")
def add(
    name: Name,
    source_type: Annotated[str, typer.Argument(metavar="TYPE", help="Such as folder, obsidian, git, s3 or paperless.")],
    settings: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Its settings. Repeat a key to make a list.")
    ] = None,
    project: ForProject = None,
    no_embed: NoEmbed = False,
    as_json: Json = False,
) -> None:
    """Register a source of any type and sync it. Adding a name again replaces it."""
    from hardwon.sources.manage import add_source

    block = {"type": source_type, "project": project} | _parse_settings(source_type, settings or [])
    _finish(add_source(open_store(), name, block, embed=not no_embed), as_json)


@source.command("list")
def list_all(as_json: Json = False) -> None:
    """List the sources."""
    print_sources(None, as_json, NO_SOURCES)


@source.command("sync")
def sync(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all.", show_default=False)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what has drifted, and change nothing.")] = False,
    no_embed: NoEmbed = False,
    as_json: Json = False,
) -> None:
    """Take in what is new or changed, and retire what is gone. Exits 1 if anything failed."""
    from hardwon.sources import sync as syncing

    report = syncing.sync(open_store(), names or (), dry_run=dry_run, embed=not no_embed)
    if not report.sources:
        say(NO_SOURCES)
    _finish(report, as_json)


@source.command("status")
def status(as_json: Json = False) -> None:
    """Show each source's health. Exits 1 if one is failing."""
    from hardwon.sources.manage import list_sources

    found = list_sources(read_store())
    if as_json:
        emit({"sources": found})
    elif not found:
        say(NO_SOURCES)
    for each in () if as_json else found:
        _print_health(each)
    if any(each.problem for each in found):
        raise typer.Exit(1)


@source.command("remove")
def remove(name: Name, as_json: Json = False) -> None:
    """Remove a source from config.yaml, and retire what it brought in."""
    remove_and_print(name, None, as_json)


def print_sources(pipeline: Pipeline | None, as_json: bool, when_none: str) -> None:
    from hardwon.sources.manage import list_sources

    found = list_sources(read_store(), pipeline)
    if as_json:
        return emit({"sources": found})
    if not found:
        return say(when_none)
    rows = [(s.name, s.type or "-", _size(s), s.project or "all projects", _where(s)) for s in found]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(paint("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()))
    return None


def remove_and_print(name: str, pipeline: Pipeline | None, as_json: bool) -> None:
    from hardwon.sources.manage import remove_source

    retired = remove_source(open_store(), name, pipeline)
    emit({"name": name, "retired": retired}) if as_json else print(f"Removed {name}: {retired:,} retired.")


def print_sync(report: SyncReport, as_json: bool) -> None:
    """Failures go to stderr in either form. The exit status is the caller's to set."""
    if as_json:
        emit(report)
    for each in report.sources:
        if not as_json:
            _print_drift(each, report.dry_run)
            _say_skipped(each)
        for failure in each.failed:
            say(f"mem: {each.name}: {failure.path}: {failure.reason}")
        if each.error:
            say(f"mem: {each.name}: {each.error}")


def _finish(report: SyncReport, as_json: bool) -> None:
    print_sync(report, as_json)
    if not report.ok:
        raise typer.Exit(1)


def _parse_settings(source_type: str, pairs: Sequence[str]) -> dict[str, Any]:
    from msgspec import inspect

    from hardwon.sources.registry import connector_class

    shape = inspect.type_info(connector_class(source_type).Settings)
    lists = {f.encode_name for f in getattr(shape, "fields", ()) if isinstance(f.type, inspect.CollectionType)}
    settings: dict[str, Any] = {}
    for number, (key, equals, value) in enumerate((pair.partition("=") for pair in pairs), 1):
        if not equals or (key in settings and key not in lists):
            raise HardwonError(f"Setting {number} should be KEY=VALUE, such as path=docs, with a key of its own.")
        settings[key] = [*settings.get(key, []), value] if key in lists else value
    return settings


def _print_drift(report: SourceReport, dry_run: bool) -> None:
    drift = {"added": report.added, "changed": report.changed, "retired": report.retired}
    counts = {word: len(paths) for word, paths in drift.items()}
    counts |= {"unchanged": report.unchanged, "skipped": len(report.skipped), "failed": len(report.failed)}
    summary = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    outcome = paint("not read to its end" if summary else "not read", "bad") if report.error else ""
    remark = paint(" (dry run)", "dim") if dry_run else ""
    print(f"{paint(report.name, 'bold')}: {', '.join(filter(None, (summary, outcome))) or 'nothing to read'}{remark}")
    for word, paths in drift.items() if dry_run else ():
        for path in paths:
            print(f"  {word:8}{paint(path)}")


def _say_skipped(report: SourceReport) -> None:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for skip in report.skipped:
        by_reason[skip.reason].append(skip.path)
    for reason, paths in by_reason.items():
        say(f"  Skipped, because {reason}:")
        for path in paths[:NAMED_PER_REASON]:
            say(f"    {path}")
        if len(paths) > NAMED_PER_REASON:
            say(f"    and {len(paths) - NAMED_PER_REASON:,} more, which --json names")


def _print_health(found: SourceStatus) -> None:
    state = paint("failing", "bad") if found.problem else paint("ok", "good") if found.last_success else "not synced"
    print(f"{paint(found.name, 'bold')}  {state}  {_size(found)}  {paint(_where(found), 'dim')}")
    if found.lag_seconds is not None:
        print(f"  last success  {_minute(found.last_success)}, {_age(found.lag_seconds)} ago")
    if found.last_error:
        print(f"  last error    {_minute(found.last_error_time)}, {paint(found.last_error)}")
    if found.problem not in ("", found.last_error):
        print(f"  {paint(found.problem)}")


def _size(found: SourceStatus) -> str:
    noun = "document" if found.pipeline == "documents" else "item"
    return "-" if found.pipeline == "transcripts" else plural(found.documents, noun)


def _where(found: SourceStatus) -> str:
    return found.location if found.type else "not in config.yaml"


def _minute(time: str) -> str:
    return f"{time[:16].replace('T', ' ')} UTC"


def _age(seconds: int) -> str:
    units = (("day", 86_400), ("hour", 3_600), ("minute", 60))
    return next((plural(seconds // size, unit) for unit, size in units if seconds >= size), plural(seconds, "second"))
