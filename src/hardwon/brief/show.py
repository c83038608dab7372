"""A project's brief, as it stands."""

from hardwon.brief.statements import RANKINGS, Ranking
from hardwon.ids import brief_id
from hardwon.store.filing import project_key
from hardwon.store.records import Records
from hardwon.store.store import Store, healing
from hardwon.types.answers import Brief


@healing
def brief(store: Store, project: str | None = None) -> Brief:
    key, records = project_key(store, project), store.records
    node = records.node(brief_id(key))
    text, parents = (node.text, node.parents) if node else ("", ())
    return Brief(records.projects().name(key), text, parents, ranking(records, key).points)


def ranking(records: Records, project: str) -> Ranking:
    """By the project's key."""
    return next(iter(records.rows(RANKINGS, project=project)), Ranking())
