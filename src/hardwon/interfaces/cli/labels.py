"""Labelling logged chunks."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.interfaces.cli.terminal import Json, Project, Yes, confirm, emit, paint, plural, read_store, say
from hardwon.text.plain import clip, one_line

if TYPE_CHECKING:
    from hardwon.store.store import Store
    from hardwon.training.agreement import Estimate
    from hardwon.training.events import Labeller
    from hardwon.training.labelled import Mark
    from hardwon.training.labels import Archived

label = typer.Typer(invoke_without_command=True)

Against = Annotated[str | None, typer.Option(help="The labeller to calibrate against. Default: all people.")]

HOW = 'Type a query and its sentences, such as "decisions 2 3" or "d 2; r 5". n: no evidence, s: skip, q: quit.'


@label.callback()
def make_labels(
    context: typer.Context,
    model: Annotated[str | None, typer.Option(help="The model or `llm.agent` to ask, or a file's model.")] = None,
    person: Annotated[str | None, typer.Option(help="Who labels. Default: your login name.")] = None,
    sheet: Annotated[bool, typer.Option("--sheet", help="Print chunks as JSON lines, to label elsewhere.")] = False,
    file: Annotated[Path | None, typer.Option(help="Take in a sheet that is filled in.", dir_okay=False)] = None,
    limit: Annotated[int, typer.Option("-n", min=1, help="How many chunks.")] = 50,
    project: Project = None,
    yes: Yes = False,
) -> None:
    """Mark the evidence in logged chunks: at the keyboard, by a model, or from a file."""
    if context.invoked_subcommand:
        return
    from hardwon.training import labels

    if (model and person) or (file and not (model or person)):
        raise HardwonError("Say who makes the labels, with either --person NAME or --model NAME.")
    store = read_store()
    labeller = labels.Labeller(model, "model") if model else labels.Labeller(person or _login(), "person")
    if file:
        filled = labels.read_sheet(store, file)
        labels.save_labels(store, labeller, filled)
        saved = len(filled)
    else:
        chunks = labels.unlabelled(store, labeller.name, project, limit)
        if not chunks:
            raise HardwonError("No chunk is left to label. `mem ingest` brings more.")
        if sheet:
            for line in labels.sheet(store, chunks):
                emit(line)
            return
        saved = (
            labels.label_by_model(store, model, chunks, approver(yes)) if model else _by_person(store, labeller, chunks)
        )
    print(paint(f"Saved {plural(saved, 'label')} by the {labeller.kind} {labeller.name}."))


@label.command()
def calibrate(
    labeller: Annotated[str, typer.Argument(help="The model or person to check.")],
    against: Against = None,
    as_json: Json = False,
) -> None:
    """Measure how far two labellers agree on which chunks hold evidence."""
    from hardwon.training import calibration

    result = calibration.calibrate(read_store(), labeller, against)
    if as_json:
        return emit(result)
    print(paint(f"{labeller} against {against or 'people'}, on {plural(result.chunks, 'chunk')} (95% intervals):"))
    for name in ("kappa", "precision", "recall"):
        print(f"  {name:<10}{_interval(getattr(result, name))}")
    cause = calibration.doubt(result)
    return print(f"Not trusted for training: {cause}." if cause else "Trusted for training.")


def approver(yes: bool) -> Callable[[str], None]:
    """Shows an estimate, and returns only if the user agrees to it."""

    def approve(estimate: str) -> None:
        say(estimate)
        confirm("Send them?", yes)

    return approve


def _login() -> str:
    return os.environ.get("USER") or os.environ.get("USERNAME") or "me"


def _interval(estimate: "Estimate | None") -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})" if estimate else "unknown"


def _by_person(store: "Store", labeller: "Labeller", chunks: Sequence["Archived"]) -> int:
    """Each label is saved at once, so leaving at any point loses nothing."""
    from hardwon.training.labels import save_labels

    saved = 0
    say(HOW)
    for number, each in enumerate(chunks, 1):
        try:
            marks = _ask(store, each, f"{number}/{len(chunks)}")
        except EOFError:
            break
        if marks is not None:
            save_labels(store, labeller, [(each, marks)])
            saved += 1
    return saved


def _ask(store: "Store", each: "Archived", progress: str) -> "list[Mark] | None":
    """None to skip the chunk. Raises `EOFError` to quit."""
    from hardwon.gate.standing import queries_of
    from hardwon.text.sentences import split_sentences
    from hardwon.training.labelled import Mark

    chunk, ids = each.chunk, [query.id for query in queries_of(store, each.project)]
    sentences = dict(enumerate(split_sentences(chunk.turn.text, chunk.start, chunk.end), 1))
    say(f"\n{progress}  {each.transcript.path}:{chunk.turn.line}")
    if chunk.before:
        say(f"Before it, the {chunk.before.role} ended: {one_line(chunk.before.text)[-200:]}")
    say(
        "\n".join(
            [f"The {chunk.turn.role}:", *(f"{n:>3}  {clip(one_line(s.text), 600)}" for n, s in sentences.items())]
        )
    )
    while True:
        print(f"{' / '.join(ids)} > ", end="", file=sys.stderr, flush=True)
        answer = (sys.stdin.readline() or "q").strip().lower()
        if answer == "q":
            raise EOFError
        if answer in ("n", "s"):
            return [] if answer == "n" else None
        chosen = _parse(answer, ids)
        if chosen and all(number in sentences for _, number in chosen):
            return [Mark(standing, sentences[n].start, sentences[n].end) for standing, n in chosen]
        say(HOW)


def _parse(answer: str, ids: Sequence[str]) -> list[tuple[str, int]]:
    """Standing queries, each by its id or the start of just one, with sentence numbers. Empty for a slip."""
    chosen = []
    for part in answer.split(";"):
        if not (found := re.fullmatch(r"(\S+)((?:[ ,]+[0-9]{1,4})+)", part.strip())):
            return []
        named = [found[1]] if found[1] in ids else [id_ for id_ in ids if id_.startswith(found[1])]
        if len(named) != 1:
            return []
        chosen += [(named[0], int(number)) for number in re.findall(r"\d+", found[2])]
    return list(dict.fromkeys(chosen))
