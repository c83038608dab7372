"""A model's reply, checked: the part of it that holds."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from hardwon.brief.applies import MOST, applies_to
from hardwon.brief.curate.checks import is_among, point_fault, words_of
from hardwon.brief.curate.events import PointData, WrittenKind
from hardwon.brief.curate.names import occurs
from hardwon.brief.curate.prompt import BRIEF_POINTS, ID_DIGITS, NEW_NARROW_POINTS
from hardwon.brief.curate.step import CurationStep
from hardwon.brief.statements import Statement
from hardwon.errors import HardwonError
from hardwon.gate.llm.replies import parse_update
from hardwon.text.plain import clip, one_line
from hardwon.types.events import new_id
from hardwon.types.points import Applies

T = TypeVar("T")

MOST_CITES = 6
COMMAND = re.compile(r"[\w./-]+(?: [\w:-]+){0,2}")
SUBJECT = re.compile(r"\w[\w .+#-]{0,39}")


class Useless(HardwonError):
    """Nothing in a reply holds, so it changes nothing."""


class Proposed(Struct, frozen=True, omit_defaults=True):
    kind: WrittenKind
    text: str
    cites: tuple[str, ...]
    files: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()


class Withdrawal(Struct, frozen=True):
    id: str
    cites: tuple[str, ...]


class Proposal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each item is read by itself, so that one slip costs one point."""

    brief: list[Any] = []
    narrow: list[Any] = []
    withdraw: list[Any] = []


class Refusal(Struct, frozen=True):
    text: str
    reason: str


class Update(Struct):
    added: dict[str, PointData] = {}
    removed: dict[str, tuple[str, ...]] = {}
    brief: list[str] = []
    refused: list[Refusal] = []


def judge(reply: str, step: CurationStep, citable: Mapping[str, Statement], model: str) -> Update:
    """Raises `Useless`. `citable` holds the candidates, and the evidence of the step's points."""
    proposal, judging = read_json(reply, Proposal) or Proposal(), _Judging(step, citable, model)
    most = BRIEF_POINTS + NEW_NARROW_POINTS
    first, narrowed = ([judging.place(item) for item in items[:most]] for items in (proposal.brief, proposal.narrow))
    for item in proposal.withdraw:
        judging.withdraw(item)
    update, before = judging.update, [point.id for point in step.brief]
    gone = {*update.removed, *(set(narrowed) - set(first) - step.pinned - update.added.keys())}
    # Models leave room unused while they call key points narrow, so new narrow ones get what is left.
    wanted = dict.fromkeys([*first, *before, *update.added])
    update.brief = [id_ for id_ in wanted if id_ and id_ not in gone][:BRIEF_POINTS]
    if update.refused and not (update.added or update.removed):
        reasons = "; ".join(dict.fromkeys(refusal.reason for refusal in update.refused[:3]))
        raise Useless(f"None of the {len(update.refused)} changes in the reply holds ({reasons})")
    return update


def read_json(reply: str, shape: type[T]) -> T | None:
    """What a reply's update gate lets through; None if it is shut. Raises `Useless`."""
    if (candidate := parse_update(reply)) is None:
        raise Useless("The reply was broken off, or is not in the form that the prompt asks for")
    try:
        return msgspec.json.decode(re.sub(r"^```\w*|```$", "", candidate), type=shape) if candidate else None
    except (msgspec.DecodeError, RecursionError) as error:
        raise Useless(f"The reply's JSON cannot be read ({error})") from None


class _Judging:
    def __init__(self, step: CurationStep, citable: Mapping[str, Statement], model: str) -> None:
        self.update = Update()
        self._step, self._points, self._citable, self._model = step, step.points, citable, model

    def place(self, item: Any) -> str | None:
        """The id of the point that `item` names or adds."""
        if isinstance(item, str):
            return _named(item, self._points) or self._refuse(item, "no point has this id")
        try:
            proposed = msgspec.convert(item, Proposed)
        except msgspec.ValidationError as error:
            return self._refuse(item, f"it is no point: {error}")
        text, cited = one_line(proposed.text), self._cited(proposed.cites)
        replaced = [id_ for name in proposed.replaces if (id_ := _named(name, self._points))]
        if reason := point_fault(proposed.kind, text, cited) or self._conflict(text, replaced, cited):
            return self._refuse(text, reason)
        ids, quotes = tuple(each.id for each in cited), tuple(each.text for each in cited)
        data = PointData(proposed.kind, text, self._model, ids, quotes, _applies(proposed, words_of(cited)))
        self.update.added[id_ := new_id()] = data
        self.update.removed |= dict.fromkeys(replaced, (id_,))
        return id_

    def withdraw(self, item: Any) -> None:
        try:
            withdrawal = msgspec.convert(item, Withdrawal)
        except msgspec.ValidationError as error:
            return self._refuse(item, f"it is no withdrawal: {error}")
        if not (id_ := _named(withdrawal.id, self._points)):
            return self._refuse(withdrawal.id, "no point has this id")
        point = self._points[id_]
        cited = [each for each in self._cited(withdrawal.cites) if each.id not in point.cites]
        if reason := self._protection(id_, cited) if cited else "it cites nothing new":
            return self._refuse(f"Withdraw: {point.text}", reason)
        self.update.removed[id_] = tuple(each.id for each in cited)
        return None

    def _cited(self, names: Iterable[str]) -> list[Statement]:
        """A point's id stands for its evidence."""
        ids: list[str | None] = []
        for name in names:
            point = _named(name, self._points)
            ids += self._points[point].cites if point else [_named(name, self._citable)]
        return [self._citable[id_] for id_ in dict.fromkeys(ids) if id_ and id_ in self._citable][:MOST_CITES]

    def _conflict(self, text: str, replaced: Sequence[str], cited: Sequence[Statement]) -> str:
        if is_among(text, self._step.dropped):
            return "the person dropped this"
        if is_among(text, self._step.notes):
            return "a note or a pin settles this"
        staying = [point for id_, point in self._points.items() if id_ not in replaced]
        if is_among(text, (point.text for point in staying if point.id in self._step.pinned)):
            return "a note or a pin settles this"
        if text in (point.text for point in (*staying, *self.update.added.values())):
            return "the memory has it already"
        return next(filter(None, (self._protection(id_, cited) for id_ in replaced)), "")

    def _protection(self, id_: str, cited: Sequence[Statement]) -> str:
        if id_ in self._step.pinned:
            return "the person pinned that point"
        if self._points[id_].kind == "rule" and not any(each.by_person for each in cited):
            return "only the person's words end a rule"
        return ""

    def _refuse(self, item: object, reason: str) -> None:
        self.update.refused.append(Refusal(clip(one_line(str(item)), 200), reason))


def _named(name: str, ids: Collection[str]) -> str | None:
    found = [id_ for id_ in ids if id_.startswith(name)] if len(name) >= ID_DIGITS else []
    return found[0] if len(found) == 1 else None


def _applies(proposed: Proposed, evidence: str) -> Applies:
    """These only say when to tell the point. A file must still be real, since a hook looks for it."""
    named = applies_to(proposed.text)
    files = (*named.files, *(file for file in proposed.files if file.strip() and occurs(file.rstrip("/"), evidence)))
    commands = (*named.commands, *filter(COMMAND.fullmatch, proposed.commands))
    subjects = (*filter(SUBJECT.fullmatch, proposed.subjects), *named.subjects)
    return Applies(*(tuple(dict.fromkeys(found))[:MOST] for found in (files, commands, subjects)))
