"""What to say when no playbook is named."""

import json
import shlex
from collections.abc import Sequence
from pathlib import PurePath

from hardwon.catalog.match.index import Index, Indexed, action_agreement, environment_agreement
from hardwon.catalog.match.intent import Intent
from hardwon.catalog.read.words import GENERIC_ROOTS, root

EMPTY_CATALOG = "The catalog holds no playbooks. Add a folder of them with `mem catalog add NAME PATH`."
LIKELY = 0.4


def suggest(text: str, intent: Intent, index: Index, ranked: Sequence[tuple[Indexed, float]]) -> str:
    """`ranked` holds the candidates and their chances, the best first."""
    close = [entry for entry, chance in ranked[:3] if chance >= max(0.15, ranked[0][1] / 3)]
    if len(close) > 1 and sum(chance for _, chance in ranked[: len(close)]) >= LIKELY:
        return f"Say which {_difference(close)} you mean: {_listed(close, index, 'or')}."
    if ranked and ranked[0][1] >= LIKELY:
        path = ranked[0][0].playbook.path
        command = shlex.join(["mem", "match", "--confirm", path, "--", text])
        return f"It may be {_listed(close, index, 'or')}. If it is, run: {command}"
    said = frozenset(map(root, intent.subject))
    own = [entry for entry in index.entries if any(name - GENERIC_ROOTS and name <= said for name in entry.names)]
    if own and not intent.actions:
        return f"Say what to do. The catalog has {_listed(own, index, 'and')}."
    if not (intent.actions and intent.head) or intent.is_question:
        return 'No playbook fits. Say what to do and to what, as in "restart the wiki".'
    has = f" The catalog has {_listed(own, index, 'and')}." if own else ""
    fits = any("other" not in (action_agreement(intent, e), environment_agreement(intent, e)) for e in own)
    return (
        f"No playbook {'clearly ' if fits else ''}does this.{has} A start for a new one:\n\n{_skeleton(text, intent)}"
    )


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
    return f"{entry.action} {entry.playbook.service}" + (f" in {entry.environment}" if entry.environment else "")


def _short_path(entry: Indexed, index: Index) -> str:
    path = PurePath(entry.playbook.path)
    others = [PurePath(other.playbook.path) for other in index.entries]
    shared = (folder for folder in path.parents if all(other.is_relative_to(folder) for other in others))
    return str(path.relative_to(next(shared, path.anchor)))


def _skeleton(text: str, intent: Intent) -> str:
    name = "-".join([*intent.head[:3], intent.actions[0], *filter(None, [intent.environment])])
    title = json.dumps(" ".join(text.split())[:100], ensure_ascii=False)
    return f'# {name}.yml\n- name: {title}\n  hosts: "{{{{ target }}}}"\n  become: true\n  tasks: []'
