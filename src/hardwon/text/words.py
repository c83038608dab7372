"""The words of a sentence, and the terms that say what it is about."""

import re
from functools import lru_cache

from hardwon.text.tokens import stems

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
    """The search index's stem, so that "deployment" meets "deploy" in both."""
    return stems([word.removesuffix("'s")])[0]
