"""What to say when no playbook is named."""

import json
import shlex
from collections.abc import Sequence
from pathlib import PurePath

from hardwon.catalog.match.index import Index, Indexed, action_agreement, roots
from hardwon.catalog.match.intent import Intent
from hardwon.catalog.match.spelling import is_english
from hardwon.catalog.playbook_types import Sureness
from hardwon.catalog.read.words import GENERIC_ROOTS, root

EMPTY_CATALOG = "The catalog holds no playbooks. Add a folder of them with `mem catalog add NAME PATH`."
LIKELY, UNLIKELY, REMOTE = 0.4, 0.2, 0.03
"""Of all candidates together. A denial takes `REMOTE`, or `UNLIKELY` for what is plainly missing."""


def suggest(
    text: str, intent: Intent, index: Index, ranked: Sequence[tuple[Indexed, float]], *, can_deny: bool
) -> tuple[Sureness, str]:
    """`ranked` holds the candidates and their chances, the best first. Words alone are no ground to deny."""
    close = [entry for entry, chance in ranked[:3] if chance >= ranked[0][1] / 5]
    total = sum(chance for _, chance in ranked)
    if len(close) > 1 and total >= LIKELY:
        return "maybe", f"Say which {_difference(close)} you mean: {_listed(close, index, 'or')}."
    said = frozenset(map(root, intent.subject))
    own = [entry for entry in index.entries if entry.names[0] - GENERIC_ROOTS and entry.names[0] <= said]
    if ranked and (total >= (UNLIKELY if _is_plainly_missing(intent, index, own) else REMOTE) or not can_deny):
        command = shlex.join(["mem", "match", "--confirm", ranked[0][0].playbook.path, "--", text])
        opening = "It is probably" if total >= LIKELY else "Nothing clearly does this. The nearest is"
        return "maybe", f"{opening} {_listed(close[:1], index, 'or')}. To confirm, run: {command}"
    if own and not intent.actions:
        return "maybe", f"Say what to do. The catalog has {_listed(own, index, 'and')}."
    if not (intent.actions and intent.head) or intent.is_question:
        return "nothing", 'No playbook fits. Say what to do and to what, as in "restart the wiki".'
    words = [*intent.head[:3], intent.actions[0], *filter(None, [intent.environment])]
    if same := [
        entry for entry in index.entries if roots(PurePath(entry.playbook.path).stem) == roots(" ".join(words))
    ]:
        return "maybe", f"Nothing clearly does this. Look at {_listed(same, index, 'and')}."
    has = f" The catalog has {_listed(own, index, 'and')}." if own else ""
    return "nothing", f"No playbook does this.{has} A start for a new one:\n\n{_skeleton(text, '-'.join(words))}"


def _is_plainly_missing(intent: Intent, index: Index, own: Sequence[Indexed]) -> bool:
    """The service has playbooks, `own`, and none for the action; or the catalog has never heard of the name."""
    if not intent.is_plain or intent.action_is_guess:
        return False
    if own:
        return all(action_agreement(intent, entry) in ("other", "opposite") for entry in own)
    names = [word for word in intent.head if not is_english(word)]
    return bool(names) and index.holders.keys().isdisjoint(form for word in names for form in index.forms(word))


def _difference(entries: Sequence[Indexed]) -> str:
    if len({entry.playbook.service for entry in entries}) > 1:
        return "playbook"
    if len({entry.action for entry in entries}) > 1:
        return "action"
    return "environment" if len({entry.environment for entry in entries}) > 1 else "playbook"


def _listed(entries: Sequence[Indexed], index: Index, conjunction: str) -> str:
    items = [f"{_label(entry)} ({_short_path(entry, index)})" for entry in entries[:6]]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else items[0]


def _label(entry: Indexed) -> str:
    words = dict.fromkeys([entry.action, *entry.playbook.service.split()])
    return " ".join(words) + (f" in {entry.environment}" if entry.environment else "")


def _short_path(entry: Indexed, index: Index) -> str:
    path = PurePath(entry.playbook.path)
    others = [PurePath(other.playbook.path) for other in index.entries]
    shared = (folder for folder in path.parents if all(other.is_relative_to(folder) for other in others))
    return str(path.relative_to(next(shared, path.anchor)))


def _skeleton(text: str, name: str) -> str:
    title = json.dumps(" ".join(text.split())[:100], ensure_ascii=False)
    return f'# {name}.yml\n- name: {title}\n  hosts: "{{{{ target }}}}"\n  become: true\n  tasks: []'
