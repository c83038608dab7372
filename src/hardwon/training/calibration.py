"""Whose labels are good enough to learn from."""

from collections.abc import Sequence

from msgspec import Struct

from hardwon.errors import HardwonError
from hardwon.store.store import Store
from hardwon.training.agreement import Agreement, agreement
from hardwon.training.labelled import Split, split
from hardwon.training.labels import labelled_chunks, logged_labels

LEAST_KAPPA = 0.6
FEWEST_SHARED = 20


class Selection(Struct, frozen=True):
    """Which labels to use, and which of them to keep for measuring."""

    labellers: Sequence[str] = ()
    against: str | None = None
    hold_out: str | None = None
    force: bool = False


def calibrate(store: Store, name: str, against: str | None = None) -> Agreement:
    """Whether a chunk holds evidence, by `name` and by the reference: `against`, or else all other people."""
    own = {event.about: bool(event.data.marks) for event in logged_labels(store, [name])}
    reference = {
        event.about: bool(event.data.marks)
        for event in logged_labels(store, [against] if against else ())
        if event.data.labeller.name != name and (against or event.data.labeller.kind == "person")
    }
    return agreement((own[chunk], reference[chunk]) for chunk in own.keys() & reference.keys())


def doubt(result: Agreement) -> str:
    """Why a labeller with this result is not trusted; empty if it is."""
    if result.chunks < FEWEST_SHARED or result.kappa is None:
        return f"it shares {result.chunks} chunks with the reference, and needs {FEWEST_SHARED}, some with evidence"
    return f"its kappa is {result.kappa.value:.2f}, below {LEAST_KAPPA:.2f}" if result.kappa.value < LEAST_KAPPA else ""


def trusted_split(store: Store, selection: Selection) -> Split:
    """People and the reference are trusted. A model must agree with the reference, unless it is forced."""
    labels = logged_labels(store, selection.labellers)
    models = {event.data.labeller.name for event in labels if event.data.labeller.kind == "model"}
    for name in sorted(models - {selection.against}):
        if cause := doubt(calibrate(store, name, selection.against)):
            if not selection.force:
                raise HardwonError(
                    f'The labels of "{name}" are not trusted: {cause}. Label some of its chunks with `mem label`, '
                    "choose others with --labeller, or add --force."
                )
            store.reporter.warn(f'Using the labels of "{name}", although {cause}.')
    held = store.records.projects().find(selection.hold_out) if selection.hold_out else None
    return split(labelled_chunks(store, labels), held)
