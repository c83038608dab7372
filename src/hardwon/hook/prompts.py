"""The statements that bear on a prompt. Unlike the other moments, this one reads the indexes and may load a model.

It reads them as they are: it never catches up, rebuilds, downloads or asks a model's server.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from hardwon.agents.moments import Moment
from hardwon.archive.passages import passages_near
from hardwon.brief.statements import STATEMENTS
from hardwon.config import Config
from hardwon.hook import relevance
from hardwon.hook.relevance import Candidate
from hardwon.hook.statements import KINDS, is_good, is_safe, line, matter_of, worth
from hardwon.hook.wording import Item
from hardwon.models.embedder import Embedder, configured_embedder
from hardwon.models.minilm import REPOSITORY, MiniLM
from hardwon.redact import redact
from hardwon.store.backends import configured_storage
from hardwon.store.events import TRANSCRIPT
from hardwon.store.indexes import Indexes
from hardwon.store.records import Records
from hardwon.store.schema import LAYOUT
from hardwon.text.plain import printable
from hardwon.text.tokens import content_tokens, stems, tokens
from hardwon.text.words import STOP_WORDS
from hardwon.types.events import SHARED
from hardwon.types.indexed import MEMORY, Filter, Indexed

LONGEST_PROMPT = 1000
"""What follows is mostly pasted."""
FEWEST_WORDS = 3
"""`go ahead` and `commit and push` name no task."""
FROM_EACH_INDEX = 60
LATER = 1.4
"""By how much the floor rises after the first prompt: later ones mostly steer work whose context the agent has."""
CHOSEN = 0.9
"""What stands for the gate's score in a note, a pin, a rule or a curated point: that of the gate's very best."""


def on_prompt(home: str, project: str, moment: Moment, is_first: Callable[[], bool]) -> list[Item]:
    config = Config(Path(home))
    backend = configured_storage(Path(home), config)[1]
    if len(_asked(moment.prompt)) < FEWEST_WORDS or not (generation := backend.current()):
        return []
    with closing(Indexes(backend, generation)) as indexes:
        if indexes.records.meta("layout") != LAYOUT:
            return []
        embedder, models = _default_embedder(config, indexes), relevance.shipped()
        found = candidates(indexes, project, moment.prompt, embedder, "" if moment.subagent else moment.session)
    model, stricter = models.meaning if embedder else models.words, 0 if is_first() else LATER
    # Only those that could be told are read for harm.
    found = [each for each in found if model.margin(each) >= model.floor - relevance.BEHIND and is_safe(each.node)]
    return [
        Item(each.node.id, line(each.node), covers=each.node.parents, cues=each.shared, score=score)
        for each, score in relevance.chosen(found, model, stricter)
    ]


def candidates(
    indexes: Indexes, project: str, prompt: str, embedder: Embedder | None, conversation: str = ""
) -> list[Candidate]:
    """The nearest statements by words and by meaning, but for those of `conversation`, which still has them."""
    records, lexical, asked = indexes.records, indexes.lexical(MEMORY), _asked(prompt)
    only = Filter(project=frozenset([project, SHARED]), kind=frozenset(KINDS))
    hits = lexical.search(dict.fromkeys(asked.values(), 1.0), only, FROM_EACH_INDEX)
    vector = embedder.embed([_opening(prompt)])[0] if embedder else None
    hits += indexes.vectors(MEMORY).search(vector, only, FROM_EACH_INDEX) if vector is not None else []
    ids = {id_ for id_, _ in hits}
    gate = {row.id: row.score for row in records.rows(STATEMENTS, key=ids) if is_good(row)}
    entries = [e for e in records.entries(ids).values() if worth(e.node) == 1 or (worth(e.node) and e.node.id in gate)]
    own = records.events(TRANSCRIPT, about={entry.group for entry in entries}) if conversation else []
    own = {event.about for event in own if event.data.conversation == conversation}
    entries = [entry for entry in entries if entry.group not in own and entry.node.text not in prompt]

    total, counts = lexical.frequencies(list(asked.values()))
    rarity = {stem: math.log((total + 1) / (n + 0.5), 2 * total + 2) for stem, n in zip(asked, counts, strict=True)}
    passages = _passages(records, entries)
    vectors = indexes.vectors(MEMORY).known([each.meaning for each in (*entries, *passages)]) if embedder else {}

    def weight(found: Iterable[str]) -> float:
        return sum(rarity[stem] for stem in rarity.keys() & found)

    def cosine(entry: Indexed) -> float:
        return float(vectors[entry.meaning] @ vector) if entry.meaning in vectors else 0.0

    found = []
    for entry, passage in zip(entries, passages, strict=True):
        said = _by_stem(tokens(matter_of(entry.node)))
        signals = {
            "meaning": cosine(entry),
            "meaning around": cosine(passage) or cosine(entry),
            "words": math.log1p(weight(said)),
            "words around": weight([*said, *stems(tokens(passage.words))]) / (weight(asked) + 0.5),
            "gate": CHOSEN if worth(entry.node) == 1 else gate[entry.node.id],
        }
        shared = [word for stem, word in said.items() if stem in asked]
        found.append(Candidate(entry.node, signals, shared, vectors.get(entry.meaning)))
    return [each for each in found if each.is_related]


def _opening(prompt: str) -> str:
    """Without links, which share the repository's name and no subject, and secrets, which a search server may keep."""
    return redact(re.sub(r"https?://\S+", "", printable(prompt[: 2 * LONGEST_PROMPT])))[:LONGEST_PROMPT]


def _asked(prompt: str) -> dict[str, str]:
    return _by_stem([token for token in content_tokens(_opening(prompt)) if token not in STOP_WORDS])


def _by_stem(words: Sequence[str]) -> dict[str, str]:
    return dict(zip(stems(words), words, strict=True))


def _passages(records: Records, entries: Sequence[Indexed]) -> list[Indexed]:
    """For each, the passage in which it was said, which tells what it is about; or else itself."""
    places = [(entry.node.details.get("turn", ""), entry.node.details.get("start", 0)) for entry in entries]
    near = records.entries({id_ for place in places for id_ in passages_near(*place)})
    return [
        next((near[id_] for id_ in passages_near(turn, at) if id_ in near and near[id_].node.details["start"] <= at), e)
        for e, (turn, at) in zip(entries, places, strict=True)
    ]


def _default_embedder(config: Config, indexes: Indexes) -> Embedder | None:
    if indexes.records.meta(f"model {MEMORY}") != REPOSITORY:
        return None
    embedder = configured_embedder(config)
    return embedder if isinstance(embedder, MiniLM) and embedder.at_hand and embedder.name == REPOSITORY else None
