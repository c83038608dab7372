"""Code-aware tokens, the same for every lexical index and every query."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f"
_NAME = re.compile(r"\w+(?:-\w+)*")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z]+[0-9]*|[0-9]+[a-z]*")
LONGEST_TOKEN = 40
REMEMBERED = 60_000
FUNCTION_WORDS = """
    a about after all also am an and any are as at be because been before being both but by can could d did didn do
    does doesn doing don each for from had has have having he her here him his how i if in into is isn it its just ll
    m me more most my of on one or other our out over re s same she should so some such t than that the their them
    then there these they this those to too under up us ve very was wasn we were what when where which while who whom
    whose why will with would you your
    а без бы был была были было быть в во вот все вы где да для до его ее если есть же за зачем и из или им их к как
    какая какие какое какой когда кто ли мне мы на нам нас наш наша наши не нет но о об он она они от по почему при с
    сколько со так там то тут ты у уже чем что чтобы эта эти это этот я
    가 는 로 를 에 왜 은 을 의 이 해 어떤 어떻 떻게 어디 언제 무엇 누가 너무 해야 우리 에서 으로
"""
STOP_WORDS = frozenset(FUNCTION_WORDS.split())
_PARTICLES = re.compile("[的了是我你们們么麼怎什吗嗎呢吧这這那哪个個在和把被为為]|^[\u3040-\u309f]+$")
"""Chinese and Japanese have no spaces, so their function words are known by their characters."""
_MAY_HOLD_NUMBER = re.compile(r"[0-9][kKM,]")
_NUMBER = re.compile(r"(?<![\w.,])(?:(\d{1,6})(?:\.(\d{1,3}))?([kKM])|\d{1,3}(?:,\d{3})+)(?!\w|,\d)", re.ASCII)


def tokens(text: str) -> list[str]:
    """Lower-case words, unstemmed. `src/getUser.ts` gives `src get user getuser ts`; CJK runs give bigrams.

    `5k` and `5,000` give `5000`.
    """
    return " ".join(map(_PIECES.__getitem__, text.split())).split()


def spaced(text: str) -> str:
    """`tokens` with white space between them, as an index takes them: it stems English words itself."""
    return _russian_stemmed(" ".join(map(_PIECES.__getitem__, text.split())))


def content_tokens(text: str) -> list[str]:
    """`tokens` without function words."""
    return [
        token for token in tokens(text) if token not in STOP_WORDS and (token.isascii() or not _PARTICLES.search(token))
    ]


def stems(words: Iterable[str]) -> list[str]:
    """One stem for each token."""
    return stemmer().analyze(_russian_stemmed(" ".join(words)))


def is_cjk(token: str) -> bool:
    return not token.isascii() and bool(re.match(f"[{_CJK}]", token))


@cache
def stemmer(language: str = "english") -> Any:
    import tantivy

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.stemmer(language)).build()


def _russian_stemmed(text: str) -> str:
    """Not by a second filter in the index, which every English word would pay for."""
    return text if text.isascii() else re.sub("[а-я]+", lambda word: _russian_stem(word[0]), text)


@lru_cache(REMEMBERED)
def _russian_stem(word: str) -> str:
    """Until nothing more goes: Snowball cuts `журналы` to `журнал`, but takes `журнал` for a verb and cuts on."""
    [stem] = stemmer("russian").analyze(word)
    return word if stem == word else _russian_stem(stem)


class _Pieces(dict[str, str]):
    """The tokens of what stands between two spaces. Most pieces were seen before, and then run no Python."""

    def __missing__(self, piece: str) -> str:
        if len(self) > REMEMBERED:
            self.clear()
        plain = piece if piece.isascii() else _unaccented(piece)
        names = _NAME.findall(_NUMBER.sub(_digits, plain) if _MAY_HOLD_NUMBER.search(plain) else plain)
        found = (
            _name(piece) if names == [piece] else " ".join(map(self.__getitem__ if piece.isascii() else _name, names))
        )
        if len(piece) <= 4 * LONGEST_TOKEN:
            self[piece] = found
        return found


_PIECES = _Pieces()


def _digits(number: re.Match[str]) -> str:
    whole, fraction, unit = number.groups("")
    return str(int(whole + fraction.ljust(6 if unit == "M" else 3, "0"))) if unit else number[0].replace(",", "")


def _name(name: str) -> str:
    if name.isascii() and name.isalnum() and name.islower():
        return name if len(name) <= LONGEST_TOKEN else ""
    runs = name.replace("_", " ").replace("-", " ").split()
    found = [token for run in runs for token in (_humps(run) if run.isascii() else _scripts(run))]
    # snake_case and kebab-case also as one word, so that they meet camelCase and outrank their parts
    if len(runs) > 1 and name.isascii():
        found.append("".join(runs))
    return " ".join([token for token in found if len(token) <= LONGEST_TOKEN]).casefold()


def _humps(run: str) -> list[str]:
    humps = [] if run.islower() or run.isupper() or run.isdigit() else _HUMP.findall(run)
    return [*humps, run] if len(humps) > 1 else [run]


def _scripts(run: str) -> list[str]:
    found: list[str] = []
    for part in re.findall(f"[{_CJK}]+|[^{_CJK}]+", run):
        if is_cjk(part):
            for at, character in enumerate(part):
                is_word = len(part) == 1 or "\u3400" <= character <= "\u9fff"  # an ideograph can be a word alone
                found += [character] * is_word + [part[at : at + 2]] * (at + 1 < len(part))
        else:
            found += _humps(part) if part.isascii() else [part]
    return found


def _unaccented(piece: str) -> str:
    """`café` as `cafe`, and full-width letters as plain ones. The marks of kana, Hangul and `й` stay."""
    marks = "(?<![иИ])\u0306|[\u0300-\u0305\u0307-\u036f]"
    return unicodedata.normalize("NFC", re.sub(marks, "", unicodedata.normalize("NFKD", piece)))
