"""From the log's labels to what a trainer takes: a corpus for a language model, or the default gate's weights."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.gate.llm.usage import llm_settings
from hardwon.gate.standing import queries_of
from hardwon.gate.weights import load_weights, save_weights
from hardwon.store.store import Store
from hardwon.training.calibration import Selection, trusted_split
from hardwon.training.corpus import Row, balanced, rows_of, write_jsonl, write_rows
from hardwon.training.curations import curation_rows
from hardwon.training.events import LABEL
from hardwon.training.fit import Example, fit_weights
from hardwon.training.labelled import Labelled, Split
from hardwon.training.verdicts import verdict_examples


class Exported(Struct, frozen=True):
    train: int
    test: int
    """Rows of a corpus, or chunks for the weights."""
    leaks: int
    files: list[str]
    curations: int = 0
    """Steps of `mem curate`, which make a corpus of their own in the subfolder `curate`."""


def export_corpus(store: Store, folder: Path, selection: Selection) -> Exported:
    steps = _curations(store, selection)
    curations = sum(map(len, steps.values()))
    parts = _learnable(store, selection) if store.records.count_events(LABEL) or not curations else Split([], [], 0)
    train, test = balanced(_rows(store, parts.train)), _rows(store, parts.test)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = [*write_rows(train, folder, "train"), *write_rows(test, folder, "test")] if train else []
    if curations:
        (folder / "curate").mkdir(exist_ok=True)
        files += [write_jsonl(rows, folder / "curate", name) for name, rows in steps.items()]
    return Exported(len(train), len(test), parts.leaks, [str(file.resolve()) for file in files], curations)


def refit_default_gate(store: Store, file: Path, selection: Selection) -> Exported:
    """From labels and the person's verdicts. The shipped weights are the prior, so a few move them only a little."""
    verdicts = [] if selection.labellers else verdict_examples(store, selection.hold_out)
    parts = _learnable(store, selection) if store.records.count_events(LABEL) or not verdicts else Split([], [], 0)
    examples = verdicts + [
        Example(each.chunk, keep=tuple((mark.start, mark.end) for mark in each.marks))
        if each.marks
        else Example(each.chunk, drop=((each.chunk.start, each.chunk.end),))
        for each in parts.train
    ]
    file.parent.mkdir(parents=True, exist_ok=True)
    save_weights(fit_weights(examples, load_weights()), file)
    return Exported(len(examples), len(parts.test), parts.leaks, [str(file.resolve())])


def _curations(store: Store, selection: Selection) -> dict[str, list[Row]]:
    """A step reads many conversations, so only a whole project can be held out."""
    projects, parts = store.records.projects(), {"train": [], "test": []}
    held = projects.find(selection.hold_out) if selection.hold_out else None
    for project in projects:
        parts["test" if project.key == held else "train"] += curation_rows(store.records, project.key)
    return parts


def _learnable(store: Store, selection: Selection) -> Split:
    parts = trusted_split(store, selection)
    if not any(each.marks for each in parts.train):
        raise HardwonError("No label outside the held-out part marks any evidence. Label more with `mem label`.")
    if not parts.test:
        store.reporter.warn("No labelled transcript is held out, so nothing can measure the result. See --hold-out.")
    return parts


def _rows(store: Store, labelled: Sequence[Labelled]) -> list[Row]:
    llm = llm_settings(store)
    return [
        row
        for project in sorted({each.project for each in labelled})
        for row in rows_of([each for each in labelled if each.project == project], queries_of(store, project), llm)
    ]
