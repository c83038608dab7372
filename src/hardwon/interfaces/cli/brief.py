"""A project's brief, and the person's verdicts on its lines."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from hardwon.brief import review as reviews
from hardwon.brief import show as briefs
from hardwon.errors import HardwonError
from hardwon.interfaces.cli.terminal import Json, Project, emit, paint, plural, read_store, say
from hardwon.store.store import Store
from hardwon.types.points import Point

KEYS = "k keep · d drop · e edit · Enter skip · q quit"
VERDICTS = {"k": "kept", "d": "dropped", "e": "edited", "s": "skipped", "\r": "skipped", "\n": "skipped", "q": ""}


def brief(
    project: Project = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Keep it in a marked block of this file, such as AGENTS.md."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print a project's brief: what an agent is told at the start."""
    if export:
        return _export(export, project, as_json)
    found = briefs.brief(read_store(), project)
    if as_json:
        return emit(found)
    if not found.text:
        return say(f"Nothing about {found.project} is sure enough to tell an agent yet. `mem review` shows candidates.")
    labels = {f"- {point.text}": f"  {_label(point)}" for point in found.points if sys.stdout.isatty()}
    for line in found.text.splitlines():
        print(paint(line, "bold" if line.startswith("#") else "") + labels.get(line, ""))
    return None


def review(
    project: Project = None,
    candidates: Annotated[int, typer.Option("-n", min=0, help="How many candidates to offer.")] = reviews.CANDIDATES,
    dropped: Annotated[bool, typer.Option("--dropped", help="Only list the lines that were dropped.")] = False,
    as_json: Json = False,
) -> None:
    """Go through the brief's lines and the best candidates: keep, drop or edit each with one key."""
    store = read_store()
    waiting = reviews.review(store, project, candidates)
    if as_json:
        return emit(waiting)
    if dropped:
        return print("\n".join(f"- {paint(p.text)}  {_label(p)}" for p in waiting.dropped) or "No line was dropped.")
    if not sys.stdin.isatty():
        raise HardwonError("`mem review` needs a terminal. Use --json, with `mem pin`, `mem drop` and `mem correct`.")
    points, verdicts = [*waiting.lines, *waiting.candidates], Counter()
    for number, point in enumerate(points):
        place = "in the brief" if number < len(waiting.lines) else "candidate"
        print(f"\n{paint(f'{number + 1}/{len(points)} · {place} · {point.kind}', 'dim')}  {_label(point)}")
        print(f"{paint(point.text, 'bold')}\n{paint(KEYS, 'dim')}", flush=True)
        if not (verdict := _judge(store, point)):
            break
        print(verdict.capitalize() + ".")
        verdicts[verdict] += 1
    done = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    return print(f"\n{done}. `mem brief` shows the result." if done else "Nothing was reviewed.")


def _judge(store: Store, point: Point) -> str:
    """Each verdict is logged at once, so that quitting loses none."""
    from hardwon.gate import notes

    while (verdict := VERDICTS.get(typer.getchar().lower())) is None:
        pass
    if verdict == "kept" and point.kind != "trap":  # a trap stays for as long as its fix works
        notes.pin(store, point.id)
    elif verdict == "dropped":
        notes.drop(store, point.id)
    elif verdict == "edited":
        if not (text := typer.prompt("In your words", default="", show_default=False).strip()):
            return "skipped"
        notes.correct(store, point.id, text)
    return verdict


def _export(file: Path, project: str | None, as_json: bool) -> None:
    from hardwon.brief.export import export_brief

    done = export_brief(read_store(), file, project)
    said = f"Wrote {plural(done.lines, 'line')} to {file}." if done.changed else f"{file} is up to date."
    emit(done) if as_json else print(paint(said))


def _label(point: Point) -> str:
    date = "" if point.time[:10] in point.text else point.time[:10]
    return paint(f"{point.id[:8]} {date}".strip(), "dim")
