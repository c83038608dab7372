"""Code-aware tokens, the same for every lexical index and every query."""

import re
import unicodedata
from functools import lru_cache

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
_WORD = re.compile(r"\w+(?:[./-]\w+)*")
_RUN = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[0-9]+[a-z]*")
LONGEST_TOKEN = 40
FUNCTION_WORDS = """
    a about after all also am an and any are as at be because been before being both but by can could d did didn do
    does doesn doing don each for from had has have having he her here him his how i if in into is isn it its just ll
    m me more most my of on one or other our out over re s same she should so some such t than that the their them
    then there these they this those to too under up us ve very was wasn we were what when where which while who whom
    whose why will with would you your
"""
STOP_WORDS = frozenset(FUNCTION_WORDS.split())


def tokens(text: str) -> list[str]:
    """Lower-case words, unstemmed. `src/getUser.ts` gives `src get user getuser ts`; CJK runs give bigrams."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return [token for word in _WORD.findall(text) for token in _split(word)]


def content_tokens(text: str) -> list[str]:
    """`tokens` without function words."""
    return [token for token in tokens(text) if token not in STOP_WORDS]


@lru_cache(maxsize=50_000)
def _split(word: str) -> tuple[str, ...]:
    found: list[str] = []
    for run in _RUN.findall(word):
        if run.isascii():
            humps = _HUMP.findall(run) if not (run.islower() or run.isupper()) else [run]
            found += [*humps, run] if len(humps) > 1 else [run]
        elif re.match(f"[{_CJK}]", run):
            found += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
        else:
            plain = "".join(c for c in unicodedata.normalize("NFD", run) if not unicodedata.combining(c))
            found.append(plain)
    # snake_case and kebab-case also as one word, so that they meet camelCase and outrank their parts
    found += [
        re.sub("[_-]", "", name)
        for name in re.split("[./]", word)
        if name.isascii() and re.search(r"[^_-][_-]+[^_-]", name)
    ]
    return tuple(token.casefold() for token in found if len(token) <= LONGEST_TOKEN)
