"""The files, commands and identifiers that a sentence names."""

import re
from itertools import takewhile

from hardwon.types.points import Applies

CODE = re.compile(r"`([^`\n]{2,200})`")
PATH = re.compile(
    r"(?<![\w/:.@$*~-])(?:\./)?((?:[\w.-]+/)+(?:[\w.-]*\.[a-z]\w{0,5})?|[\w-]{2,}(?:\.[\w-]+)*\.[a-z]{1,5})(?![\w/(*-])"
)
BARE_FILE = re.compile(
    r"\.(?:md|mdx|rst|txt|toml|ya?ml|json|jsonc|ini|cfg|conf|lock|mod|env|sql|tf|nix|sh|ps1|py|rb|go|rs|[cm]?[jt]sx?"
    r"|vue|svelte|java|kt|swift|c|h|cc|cpp|hpp|cs|php|exs?|html|s?css|xml|proto)$"
)
"""Without a folder, only the ending tells `config.py` from `os.path`."""
PROGRAM = re.compile(r"(?:\./)?[a-z][\w./-]*")
SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
IDENTIFIER = re.compile(r"\b(?:[A-Za-z][a-z\d]+[A-Z]\w*|[A-Za-z]\w*_\w+)\b")
MOST = 6


def applies_to(text: str) -> Applies:
    files = [path for path in PATH.findall(text) if "/" in path or BARE_FILE.search(path)]
    commands, subjects = [], []
    for code in CODE.findall(text):
        words = [word for word in code.split() if "=" not in word]
        if len(words) > 1 and PROGRAM.fullmatch(words[0]):
            commands.append(" ".join([words[0], *takewhile(SUBCOMMAND.fullmatch, words[1:3])]))
        elif " " not in code:
            subjects.append(code.removesuffix("()"))
    subjects = [name for name in subjects + IDENTIFIER.findall(text) if not any(name in path for path in files)]
    return Applies(*(tuple(dict.fromkeys(found))[:MOST] for found in (files, commands, subjects)))
