"""The words of a sentence, and the terms that say what it is about."""

import re
from functools import lru_cache

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[^\W_{CJK}]+(?:'[a-z]+)?|[{CJK}]+")
IDEOGRAPHS = re.compile(rf"[{CJK}]")

STOP_WORDS = frozenset(
    """a about actually after again all already also always am an and any anymore anything are aren't as at be because
    been before being both but by can can't cannot could did didn't do does doesn't don't done each else etc even ever
    every for from get gets go going got had has have here how i i'd i'll i'm i've if in instead into is isn't it it's
    its just let let's like longer make may maybe me might more much must my need needs never no none not now of off ok
    okay on once one only onto or other our out over please rather really same shall should shouldn't since so some
    still stop such sure than that that's the their them then there there's these they think this those though through
    to too up us use used uses using very via want was wasn't we we'll we're we've well were what when where whether
    which while who why will with without won't would yeah yes yet you you're your""".split()  # noqa: SIM905
)
SUFFIXES = ("ations", "ation", "ments", "ment", "ating", "ated", "ates", "ings", "ies", "ied", "ing", "ate", "ed", "es")


def words(text: str) -> list[str]:
    """Lower-case words. An identifier or a path falls into its parts, and a run of CJK characters is one word."""
    return WORD.findall(text.lower().replace("’", "'"))


def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning. CJK text, which has no spaces, gives pairs of characters."""
    found = set(words(text)) - STOP_WORDS
    if not text.isascii():
        runs = {word for word in found if IDEOGRAPHS.match(word)}
        found = (found - runs) | {run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1))}
    return frozenset(map(stem, found))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Cut English endings, so that "migrations" meets "migrate". Only the meeting matters, not the spelling."""
    word = word.removesuffix("'s")
    for suffix in SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3:
            word = word[: -len(suffix)]
            break
    else:
        if len(word) > 3 and word[-1] == "s" and word[-2] != "s":
            word = word[:-1]
        if len(word) > 3 and word[-1] in "ey":
            word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word[-1].isalpha() else word
