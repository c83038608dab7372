"""Recent conversations."""

from typing import Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.interfaces.cli.terminal import Json, Project, emit, paint, read_store
from hardwon.search import timeline

Since = Annotated[str | None, typer.Option(help="From this day on, such as 2026-03-02.", metavar="DAY")]
Until = Annotated[str | None, typer.Option(help="Up to and including this day.", metavar="DAY")]


def recent(
    project: Project = None,
    file: Annotated[
        str | None, typer.Option(help="Only those that edited this file or folder, from the root.", metavar="PATH")
    ] = None,
    since: Since = None,
    until: Until = None,
    handover: Annotated[bool, typer.Option("--handover", help="What an agent needs to go on with the last.")] = False,
    k: Annotated[int, typer.Option("-k", min=1, help="How many conversations.")] = timeline.CONVERSATIONS,
    as_json: Json = False,
) -> None:
    """List conversations: what was asked, what changed, how each ended and how to resume it."""
    store = read_store()
    if handover:
        from hardwon.brief.handover import handover as hand_over

        if file:
            raise HardwonError("A handover is about the last conversation. Leave out --file or --handover.")
        handed = hand_over(store, project=project, since=since, until=until)
        return emit(handed) if as_json else print(paint(handed.text))
    found = timeline.recent(store, project=project, file=file, since=since, until=until, k=k)
    if as_json:
        return emit(found)
    if found.conversations:
        return print("\n\n".join(map(_block, found.conversations)))
    if file:
        return print(paint(f"No known conversation edited {file}{' on those days' if since or until else ''}."))
    return print("No conversation on those days." if since or until else "No conversations yet. Run `mem ingest`.")


def _block(each: timeline.Conversation) -> str:
    when = f"{each.time[:10]} {each.time[11:16]} UTC" if each.time else "undated"
    about = f"{each.agent}{' subagent' if each.subagent else ''}, {when} · {each.id[:8]}"
    said = [*timeline.facts(each), ("In", each.folder), ("Resume", each.resume)]
    lines = [f"  {caption + ':':9}{paint(text)}" for caption, text in said if text]
    return "\n".join([f"{paint(each.project, 'bold')} {paint(about, 'dim')}", *lines])
