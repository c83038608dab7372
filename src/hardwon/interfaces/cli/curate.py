"""Having a model write the brief."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.interfaces.cli.labels import approver
from hardwon.interfaces.cli.terminal import Json, Project, Yes, emit, paint, plural, read_store, say, text_or_stdin

if TYPE_CHECKING:
    from hardwon.brief.curate.run import Curated
    from hardwon.store.store import Store

NOTHING_NEW = "Nothing is new since the last time, so no model is asked."


def curate(
    project: Project = None,
    agent: Annotated[
        str, typer.Option(help="claude-code, codex, gemini, opencode or pi, in place of the configured model.")
    ] = "",
    print_only: Annotated[bool, typer.Option("--print", help="Print the prompt, and send nothing.")] = False,
    apply: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check and save a model's reply to that prompt. `-` is stdin.")
    ] = None,
    model: Annotated[str, typer.Option(help="With --apply: the model that wrote the reply.")] = "",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Have your own agent write a project's brief from what is new, in one call. Each line is checked."""
    from hardwon.brief.curate import run

    if sum(map(bool, (print_only, apply, agent))) > 1 or (model and not apply):
        raise HardwonError("Give at most one of --agent, --print and --apply, and --model only with --apply.")
    store = read_store()
    if print_only:
        prompt = run.prompt_text(store, project)
        return emit({"prompt": prompt}) if as_json else print(prompt) if prompt else say(NOTHING_NEW)
    if apply:
        curated = run.apply_reply(store, _reply(apply), project, model=model)
    else:
        curated = run.curate(store, project, agent=agent, approve=approver(yes))
    return emit(curated) if as_json else print(_diff(curated))


def offer_curating(store: "Store", agents: Sequence[str]) -> None:
    """For `mem install`, on a terminal."""
    from hardwon.brief.curate.unattended import answer_offer, offer

    if offered := offer(store, agents):
        say(f"\n{offered.text}")
        answer_offer(store, offered, typer.confirm("Turn that on?", default=False, err=True))
        say(f"`llm.curate` in {store.config.path} changes this. `mem curate --agent {offered.agent}` does it once.")


def _reply(file: Path) -> str:
    from hardwon.text.decoding import NotText, decode

    try:
        return text_or_stdin("-") if str(file) == "-" else decode(file.read_bytes())
    except NotText as error:
        raise HardwonError(f"cannot read {file}: {error}") from None


def _diff(curated: "Curated") -> str:
    if not curated.read and not (curated.added or curated.removed or curated.narrow):
        return NOTHING_NEW
    lines = [paint(f"- {point.id[:8]} {point.text}", "bad") for point in curated.removed]
    lines += [paint(f"+ {point.id[:8]} {point.text}", "good") for point in curated.added]
    if curated.narrow:
        lines += ["", paint("Told only when they apply", "bold")]
        lines += [paint(f"+ {point.id[:8]} {point.text}") for point in curated.narrow]
    if curated.refused:
        lines += ["", paint("Left out", "bold")]
        lines += [paint(f"  {refusal.text} ({refusal.reason})", "dim") for refusal in curated.refused]
    cost = f" for {plural(curated.tokens, 'token')}" if curated.tokens else ""
    summary = (
        f"{curated.project}: read {plural(curated.read, 'sentence')}{cost}. {len(curated.added)} added to the brief, "
        f"{len(curated.removed)} removed, {len(curated.narrow)} narrow, {len(curated.refused)} left out."
    )
    return "\n".join([*lines, "", paint(summary)]).lstrip("\n")
