"""A small project to curate, and replies such as a model would write."""

import json
import re

from support.history import learn, said
from support.transcripts import ClaudeCode

REVIEW = "Never merge without a review from the billing team."
CENTS = "Always store money as integer cents in `ledger/amounts.py`."
CAUSE = "The root cause is that `make sync --fast` skips the lock, because `tools/sync.py` reads a stale cache."
SHORT_REVIEW = "Get the billing team's review before any merge."


def learn_shop(store, folder):
    cause = ClaudeCode("cause").user("Why does the sync lose rows?").agent(CAUSE).user("Thanks.")
    learn(store, folder, said("review", REVIEW), said("cents", CENTS, 4), cause)


def id_of(prompt: str, words: str) -> str:
    """Of the line of the prompt that holds `words`."""
    return re.search(rf"(?m)^([0-9a-f]{{6,}}) .*{re.escape(words)}", prompt)[1]


def point(prompt: str, text: str, *evidence: str, kind="rule", **fields) -> dict:
    return {"kind": kind, "text": text, "cites": [id_of(prompt, words) for words in evidence], **fields}


def update(*brief, **fields) -> str:
    return f"<check>yes</check><update>{json.dumps({'brief': brief, **fields})}</update>"


def first_reply(prompt: str) -> str:
    stale = point(prompt, "`make sync --fast` skips the lock.", CAUSE, kind="pitfall", files=["tools/sync.py", "b.py"])
    return update(point(prompt, SHORT_REVIEW, REVIEW), narrow=[stale | {"subjects": ["lost rows"]}])
