"""The statements that bear on a prompt. Unlike the other moments, this one reads the indexes and may load a model."""

from pathlib import Path

from hardwon.agents.moments import Moment
from hardwon.config import Config
from hardwon.hook.statements import KINDS, line, worth
from hardwon.hook.wording import Item
from hardwon.store.backends import configured_storage
from hardwon.store.indexes import Indexes
from hardwon.text.tokens import content_tokens
from hardwon.text.words import terms
from hardwon.types.indexed import MEMORY, Filter


def on_prompt(home: str, project: str, moment: Moment) -> list[Item]:
    backend = configured_storage(Path(home), Config(Path(home)))[1]
    indexes, asked = Indexes(backend, backend.current() or ""), terms(moment.prompt[:1000])
    only = Filter(project=frozenset([project]), kind=frozenset(KINDS))
    found = indexes.lexical(MEMORY).search(dict.fromkeys(content_tokens(moment.prompt[:1000]), 1.0), only, 3)
    nodes = [node for node in indexes.records.nodes_with([id_ for id_, _ in found]) if worth(node)]
    return [Item(n.id, line([n]), score=0.5) for n in nodes if len(asked & terms(n.text)) >= max(2, len(asked) * 0.4)]
