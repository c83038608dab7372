"""Training a gate on labels."""

import shlex
import subprocess
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hardwon.interfaces.cli.labels import Against
from hardwon.interfaces.cli.terminal import Json, emit, paint, plural, read_store, say

train = typer.Typer(help="Train a gate on your labels.", no_args_is_help=True)

Labellers = Annotated[list[str] | None, typer.Option("--labeller", help="Use only this labeller's. Can be repeated.")]
HoldOut = Annotated[str | None, typer.Option(help="A project to measure on. Default: a fifth of the transcripts.")]
Force = Annotated[bool, typer.Option("--force", help="Use a model's labels even if its kappa is too low or unknown.")]
Corpus = Annotated[Path, typer.Argument(help="A folder that `mem train export` wrote.")]
Model = Annotated[str, typer.Option(help="The base model: a Hugging Face name or a folder.")]


class Method(StrEnum):
    sft = "sft"
    grpo = "grpo"


@train.command()
def export(
    folder: Annotated[Path, typer.Argument(help="Where to write the corpus.")],
    labellers: Labellers = None,
    against: Against = None,
    hold_out: HoldOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the labels and the steps of `mem curate` as a corpus: JSONL for TRL, and parquet for verl."""
    from hardwon.training.calibration import Selection
    from hardwon.training.export import export_corpus

    done = export_corpus(read_store(), folder, Selection(labellers or (), against, hold_out, force))
    if done.train and not any(file.endswith(".parquet") for file in done.files):
        say('No parquet was written: that needs the "train" extra.')
    leaks = f" Left out {plural(done.leaks, 'chunk')} with held-out words." if done.leaks else ""
    written = f"Wrote {plural(done.train, 'row')} to train on and {done.test:,} to test on, in {folder}.{leaks}"
    curated = f"Wrote {plural(done.curations, 'step')} of `mem curate`, in {folder / 'curate'}."
    lines = [line for line, count in ((written, done.train), (curated, done.curations)) if count]
    emit(done) if as_json else print(paint("\n".join(lines)))


@train.command()
def gate(
    file: Annotated[Path, typer.Argument(help="Where to write the weights, as JSON.", dir_okay=False)],
    labellers: Labellers = None,
    against: Against = None,
    hold_out: HoldOut = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Refit the default gate. It takes seconds, and needs no extra."""
    from hardwon.training.calibration import Selection
    from hardwon.training.export import refit_default_gate

    done = refit_default_gate(read_store(), file, Selection(labellers or (), against, hold_out, force))
    fitted = f"Fitted {file} on {plural(done.train, 'chunk')}. `mem gate eval` measures it on the other {done.test:,}."
    emit(done) if as_json else print(paint(fitted))


@train.command()
def lora(
    corpus: Corpus,
    out: Annotated[Path, typer.Argument(help="A new folder for the adapter.")],
    model: Model,
    method: Annotated[Method, typer.Option(help="Supervised, or GRPO on the gate's rewards.")] = Method.sft,
    steps: Annotated[int | None, typer.Option(min=1, help="Default: one pass over the corpus.")] = None,
    adapter: Annotated[Path | None, typer.Option(help="An adapter to go on from.")] = None,
    rate: Annotated[float | None, typer.Option(min=0, help="The learning rate.")] = None,
    as_json: Json = False,
) -> None:
    """Train a LoRA adapter for the LLM gate, through TRL. Needs the "train" extra."""
    from hardwon.training.lora import Recipe, train_lora

    done = train_lora(Recipe(corpus, out, model, method.value, steps, adapter, rate))
    if as_json:
        return emit(done)
    some = max(len(done.history) // 5, 1)
    first, last = (sum(part) / some for part in (done.history[:some], done.history[-some:]))
    trend = f"The mean {done.measure} of the first and last {some}: {first:.3f} and {last:.3f}."
    return print(paint(f"Wrote {done.adapter} after {plural(done.steps, 'step')}. {trend}"))


@train.command()
def verl(
    corpus: Corpus,
    out: Annotated[Path, typer.Argument(help="A folder for the checkpoints.")],
    model: Model,
    overrides: Annotated[list[str] | None, typer.Argument(help="verl's own `key=value` settings.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the command, and do not run it.")] = False,
) -> None:
    """Start GRPO with LoRA in verl. Needs verl, vLLM, an NVIDIA GPU and Python below 3.13."""
    from hardwon.training.verl_entry import check_verl, verl_command

    command = verl_command(corpus, out, model, overrides or ())
    if dry_run:
        return print(shlex.join(command))
    check_verl()
    raise typer.Exit(subprocess.call(command))
