"""Questions that name only days or a file, answered from the timeline."""

from msgspec.structs import asdict, replace

from hardwon.search.quotes import LONGEST_QUOTE
from hardwon.search.route import Route
from hardwon.search.surroundings import LONGEST_HIT
from hardwon.search.timeline import Conversation, conversations, facts
from hardwon.store.records import Records
from hardwon.text.plain import clip
from hardwon.types.answers import Answer, Hit
from hardwon.types.indexed import Filter

_ROOM = {"Asked": 130, "Changed": 90, "Reason": 150, "Agent": 150}
"""What a quote tells of a conversation, and in how many characters."""


def is_archive_searched(only: Filter) -> bool:
    return (only.level is None or "T" in only.level) and not (only.kind or only.standing)


def history(records: Records, route: Route, only: Filter, k: int) -> Answer:
    """Here date words do exclude, as they are all that is asked."""
    notices = []
    if period := route.period:
        only = replace(only, since=max(only.since, period.since), until=min(only.until or "9", period.until))
        notices.append(f'"{period.words}" was taken as {period.days}. `mem recent --since --until` takes other days.')
    found = conversations(records, only, k + 1, route.file)
    if len(found) > k:
        notices.append("There are more conversations: raise k.")
    nodes = {node.id: node for node in records.nodes_with([each.id for each in found[:k]])}
    hits = [
        Hit(**asdict(replace(nodes[each.id], kind="conversation", time=each.time, **_told(each))), score=1.0)
        for each in found[:k]
        if each.id in nodes
    ]
    return Answer("timeline", hits, notices, confident=bool(hits))


def _told(conversation: Conversation) -> dict:
    told = facts(conversation)
    quote = "\n".join(f"{caption}: {clip(text, _ROOM[caption])}" for caption, text in told if caption in _ROOM)
    text = "\n".join(f"{caption}: {text}" for caption, text in told)
    details = {"quote": clip(quote, LONGEST_QUOTE), "changed": conversation.changed, "resume": conversation.resume}
    return {"text": clip(text, LONGEST_HIT), "details": details}
