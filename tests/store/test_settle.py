"""Folds over parts feed folds over whole projects, and a change costs only the parts that it touches."""

import pytest
from msgspec import Struct
from msgspec.structs import replace

from hardwon.ids import stable_id
from hardwon.store.events import WRITER, WriterData
from hardwon.store.features import Fold, Gather, Mark
from hardwon.store.records import Table
from hardwon.store.vault.files import Vault
from hardwon.store.vault.markup import note
from hardwon.types.events import EventType, new_id
from hardwon.types.indexed import Indexed
from hardwon.types.nodes import Node
from hardwon.upkeep.verify import verify


class Score(Struct):
    points: int


PROJECT = "a" * 24
SCORE, BAN, SCORES = EventType("score", Score), EventType("ban", dict), Table("scores", Score)


@pytest.fixture
def folded(store, monkeypatch):
    """The parts that were folded, and what the fold over the whole project was last given."""
    parts, gathered = [], []

    def part(project, events):
        parts.append(events[0].about)
        for event in events:
            yield Indexed(
                Node(
                    id=event.id,
                    level="L0",
                    kind="score",
                    project=project,
                    text=str(event.data.points),
                    author=event.author,
                )
            )
            yield SCORES.row(event.id, event.data, event.data.points)

    def whole(project, events):
        gathered[:] = sorted(event.data.points for event in events if event.type == SCORES.name)
        banned = {event.about for event in events if event.type == BAN.name}
        best = max((e for e in events if e.type == SCORES.name and e.id not in banned), key=lambda e: e.data.points)
        return [Mark(best.id, {"best": True}), *(Mark(id_, hidden=True) for id_ in banned)]

    def notes(records, project, about):
        return {f"{about}.md": note(f"{about}.md", {}, str(len(records.events(SCORE, about=about))))}

    folds = (
        Fold("part", (SCORE,), "about", part, tables=(SCORES,), part_notes=notes),
        Fold("whole", (BAN,), "project", whole, gathers=(Gather(SCORES, best=2),)),
    )
    features = replace(store.features(), folds=folds, hook_tables=store.features().hook_tables[:1])
    monkeypatch.setattr(store, "features", lambda: features)
    store.append(PROJECT, [score(points, f"day{points}") for points in (1, 2, 3, 4)])
    parts.clear()
    return parts, gathered


def score(points, day):
    return SCORE.draft(stable_id(points), Score(points), day)


def shown(store):
    return {node.text: node.details for node in store.records.nodes(kind="score")}


def test_a_new_best_moves_the_mark_and_leaves_other_parts_alone(store, folded):
    parts, gathered = folded
    assert shown(store)["4"] == {"best": True}
    store.append(PROJECT, [score(5, "day1")])
    assert (set(parts), gathered) == ({"day1", "day4"}, [4, 5])
    assert [points for points, details in shown(store).items() if details] == ["5"]
    assert (store.home / "vault" / "day1.md").read_text().strip().endswith("2")
    assert verify(store).problems == []


def test_a_row_that_an_event_names_is_gathered_whatever_its_rank_and_can_be_hidden(store, folded):
    store.append(PROJECT, [BAN.draft(new_id(), {}, stable_id(1))])
    assert (folded[1], sorted(shown(store))) == ([1, 3, 4], ["2", "3", "4"])
    assert verify(store).problems == []


def test_a_writers_claim_reaches_the_parts_that_were_folded_before_it(store, folded):
    store.append(PROJECT, [WRITER.draft(new_id(), WriterData("kim"), store.writer)])
    assert {node.author for node in store.records.nodes(kind="score")} == {"kim"}


def test_a_part_s_note_is_written_before_its_project_is_finished(store, folded):
    with store.writing(finish=False):
        store.append(PROJECT, [score(5, "day1")])
    assert (store.home / "vault" / "day1.md").read_text().strip().endswith("2")
    assert folded[1] == [3, 4] and store.is_behind()
    store.catch_up()
    assert folded[1] == [4, 5] and verify(store).problems == []


def test_a_note_that_was_interrupted_before_its_project_is_written_later(store, folded, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), store.writing(finish=False):
        patch.setattr(Vault, "update", interrupt)
        store.append(PROJECT, [score(5, "day1")])
    store.refresh()
    assert (store.home / "vault" / "day1.md").read_text().strip().endswith("2")
