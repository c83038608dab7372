"""Logged steps of `mem curate` as turns to learn from, mended by what the person said of their points."""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec.structs import replace

from hardwon.brief.curate.events import CURATION, POINT, CurationData
from hardwon.brief.curate.points import written_points
from hardwon.brief.curate.prompt import curate_prompt, short_ids
from hardwon.brief.curate.step import CurationStep, closest, statements_with
from hardwon.brief.curate.update import Proposal, Proposed, Withdrawal
from hardwon.brief.show import ranking
from hardwon.gate.events import CORRECTION, PIN
from hardwon.gate.llm.replies import render_update
from hardwon.store.records import Records
from hardwon.training.corpus import Row

MOST_REFUSED = 0.25
"""Of a step's points. A model that fails more of the checks is no teacher."""


def curation_rows(records: Records, project: str) -> Iterator[Row]:
    """The log keeps no prompt, so each is built again. Whatever has been forgotten is in neither it nor the reply."""
    points, steps = records.events(POINT, project=project), records.events(CURATION, project=project)
    dropped = {point.id for point in ranking(records, project).dropped}
    corrected = {event.about: event.data.text for event in records.events(CORRECTION, project=project)}
    pinned = {event.about: event.data.pinned for event in records.events(PIN, project=project)}
    approved = {
        id_: Proposed(data.kind, corrected.get(id_, data.text), data.cites, *msgspec.structs.astuple(data.applies))
        for id_, data in ((event.id, event.data) for event in points)
        if id_ not in dropped
    }
    for number, data in enumerate(event.data for event in steps):
        candidates = list(statements_with(records, data.shown).values())
        if candidates and data.refused <= MOST_REFUSED * (data.refused + len(data.added)):
            before = written_points([*points, *steps[:number]])
            step = CurationStep(candidates, before.brief, closest(before.narrow, candidates))
            kept = replace(data, brief=(*data.brief, *(p for p in data.added if pinned.get(p) and p not in data.brief)))
            reply = render_update(_update(step, kept, approved))
            yield Row(curate_prompt(step).messages, [{"role": "assistant", "content": reply}], "", bool(data.added))


def _update(step: CurationStep, data: CurationData, approved: Mapping[str, Proposed]) -> str:
    names = short_ids([*step.points, *(each.id for each in step.candidates)])
    # Evidence that the prompt does not show was cited through a point that rests on it.
    names = {cite: names[id_] for id_, point in step.points.items() for cite in point.cites} | names

    def named(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names[id_] for id_ in ids if id_ in names))

    items: dict[str, Proposed | str] = {id_: names[id_] for id_ in step.points}
    for id_ in data.added.keys() & approved.keys():
        replaced = tuple(old for old, cause in data.removed.items() if cause == (id_,))
        items[id_] = replace(approved[id_], cites=named(approved[id_].cites), replaces=named(replaced))
    outside = [*(point.id for point in step.brief if point.id not in data.removed), *data.added]
    proposal = Proposal(
        [items[id_] for id_ in data.brief if id_ in items],
        [items[id_] for id_ in outside if id_ in items and id_ not in data.brief],
        [Withdrawal(names[id_], named(cause)) for id_, cause in data.removed.items() if id_ in names and named(cause)],
    )
    unchanged = proposal == Proposal([names[point.id] for point in step.brief])
    return "" if unchanged else msgspec.json.encode(proposal).decode()
