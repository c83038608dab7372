"""Keeping the store: erase, merge, check, mend."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from hardwon.ingest.redacting import redact_again
from hardwon.interfaces.cli.terminal import Json, NoEmbed, Yes, confirm, emit, open_store, paint, plural, say
from hardwon.interfaces.cli.walls import callers_view
from hardwon.store.embed import embed_if_possible
from hardwon.text.plain import clip, one_line
from hardwon.upkeep import forget as forgetting
from hardwon.upkeep import merge as merging

SHOWN = 15


def forget(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Nodes to erase.")] = None,
    match: Annotated[str | None, typer.Option(help="Erase everything that holds this text.")] = None,
    transcript: Annotated[str | None, typer.Option(help="Erase a transcript, by path or conversation id.")] = None,
    project: Annotated[
        str | None, typer.Option("--project", "-p", help="Erase this whole project, or with --match look only there.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase something for good, from the log, the indexes and the vault."""
    store = open_store()
    plan = forgetting.plan_forget(store, ids=ids or (), match=match, transcript=transcript, project=project)
    projects, view = store.records.projects(), callers_view(store, quietly=True)
    shown = sorted((node for node in plan.nodes if view.access.may("read", node.project)), key=lambda n: n.level)[
        :SHOWN
    ]
    for node in shown:
        say(f"{node.level:2} {node.id[:8]} {projects.name(node.project)}: {clip(one_line(node.text), 90)}")
    if len(plan.nodes) > len(shown):
        say(f"… and {len(plan.nodes) - len(shown):,} more")
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(e.type for e in plan.events).most_common())
    what = f"{plural(len(plan.nodes), 'node')} and {plural(len(plan.events), 'event')} ({kinds or 'stray lines'})"
    found = bool(plan.events or plan.damaged or plan.copied)
    erase = found and not dry_run
    if erase:
        confirm(f"Erase {what}? This cannot be undone.", yes)
        forgetting.forget(store, plan)
    for path in forgetting.notes_holding(store, match) if match and erase and not project else ():
        say(f"mem: {path} still holds that text. If it is your file, edit or delete it.")
    if as_json:
        emit({"erased": erase, "nodes": len(plan.nodes), "events": len(plan.events)})
    else:
        print(f"{'Erased' if erase else 'This would erase'} {what}." if found else "Nothing stored matches.")


def merge(
    other_home: Annotated[Path, typer.Argument(help="Another store's home, or a copy of its log folder.")],
    no_embed: NoEmbed = False,
    as_json: Json = False,
) -> None:
    """Take in another store's log, or restore a backup. What either store erased stays erased."""
    store = open_store()
    merged = merging.merge(store, other_home)
    if not no_embed:
        embed_if_possible(store)
    count = merged.erased_records
    erased = f" Erased {plural(count, 'record')} that the other store had forgotten." if count else ""
    emit(merged) if as_json else print(f"Took in {plural(merged.events, 'event')}.{erased}")


def rebuild(
    no_embed: NoEmbed = False,
    as_json: Json = False,
) -> None:
    """Build every index and the vault again, from the log alone."""
    store = open_store()
    if not redact_again(store):  # which rebuilds if it finds something
        store.rebuild()
    embedded = 0 if no_embed else embed_if_possible(store)
    nodes = store.records.count_nodes()
    emit({"nodes": nodes, "embedded": embedded}) if as_json else print(f"Rebuilt {plural(nodes, 'node')} from the log.")


def verify(as_json: Json = False) -> None:
    """Check the log, and that every index and the vault agree with it."""
    from hardwon.upkeep.verify import verify

    verdict = verify(open_store())
    if as_json:
        emit(verdict)
    elif verdict.ok:
        print(f"{paint('Sound.', 'good')} Digest {verdict.digest}")
        for target, count in verdict.pending.items():
            cure = "; `mem embed` catches up" if target == "vectors" else ""
            print(end=f"The {target} index has {plural(count, 'change')} pending{cure}.\n" if count else "")
        for name, count in verdict.misfits.items():
            print(f"Ignored, because the data does not fit the type: {plural(count, f'{name} event')}.")
    else:
        print("\n".join(f"{paint('Problem:', 'bad')} {paint(problem)}" for problem in verdict.problems))
    raise typer.Exit(not verdict.ok)


def repair(as_json: Json = False) -> None:
    """Mend a damaged log, keeping every sound event."""
    store = open_store()
    repaired = merging.repair(store)
    if as_json:
        return emit(repaired)
    print("\n".join(f"Mended: {paint(fault)}" for fault in repaired.faults) or "The log is sound.")
    if repaired.lost:
        print(
            f"{plural(repaired.lost, 'event')} could not be read; what is left of them is in {store.home / 'damaged'}."
        )
        print("To get them back: `mem merge BACKUP`, or `mem ingest --again` while the transcripts exist.")
    return None
