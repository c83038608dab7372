"""A quote on the screen, with the query's words highlighted."""

import re
import textwrap
from collections.abc import Collection

from hardwon.interfaces.cli.terminal import paint
from hardwon.text.tokens import is_cjk, stems, tokens


def highlighted(text: str, terms: Collection[str]) -> str:
    wanted = set(stems(terms))
    runs = "|".join(re.escape(term) for term in sorted(terms, key=len, reverse=True) if is_cjk(term))
    painted, rest = "", ""
    for part in re.split(rf"((?:{runs})+|[0-9A-Za-z_]+)" if runs else r"(\w+)", text):
        is_match = re.match(runs, part) if runs and not part.isascii() else wanted.intersection(stems(tokens(part)))
        if is_match:
            painted, rest = painted + paint(rest) + paint(part, "match"), ""
        else:
            rest += part
    return painted + paint(rest)


def wrapped(text: str, width: int | None) -> str:
    if width is None:
        return text
    wrapper = textwrap.TextWrapper(width, break_on_hyphens=False, break_long_words=False)
    return "\n".join(map(wrapper.fill, text.splitlines()))
