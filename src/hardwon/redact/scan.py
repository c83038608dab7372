"""What all rules share: views of a text that are quick to search, and the test for a stand-in."""

import re
from functools import cache

Span = tuple[int, int, str]
"""Start, end and kind."""

MARKER = "[REDACTED:"
WORDS = ("key", "token", "pass", "auth", "secret", "credential", "pwd")
"""Every name of a secret holds one of these."""
LONG_RUN = b"x" * 20
"""Every provider's key holds this, in `Scan.words`."""

_IN_WORD = bytes(ord("x" if bytes([byte]).isalnum() or byte in b"_-" else " ") for byte in range(256))
_STAND_IN = r"""
    \[REDACTED | \[[a-z]+\]?$ | < | \W+$        # [secure], <password>, ******
  | [A-Z_]*(?:PASSWORD|TOKEN|SECRET|KEY)$       # --password=DB_PASSWORD
  | \$[{(] | \$[A-Z_][A-Z\d_]*$ | \$[A-Za-z_:]+\d?$ | \$\d$  # ${VAR}, $(cat file), $DB_PASS, $env:Token
  | %\w+%$ | %(?:\(\w+\))?[sqv]$                # %TOKEN%, %(name)s
  | [#{]\{ | \{[\w.\[\]'"()]*\}?$               # {{ vault_password }}, {password}
  | ![a-z]+$ | [*&][a-z_]+$                     # YAML's !vault and *anchor
  | (?:.*[\W_])?(?:[xX]{3,}|\*{3,})\W*$         # ghp_xxxx
  | .*(?:\.\.\.|…)$                             # sk-ant-...
  | (?:~|\.{0,2})(?:/[a-z_.-][\w.-]{0,19})+$ | \w+://  # /run/secrets/db, an address
  | (?i: your[_ -] | (?:true|false|none|null|nil|undefined|yes|off|str|string|int|bool|boolean|bytes|any|text
                       |required|optional|redacted|hidden|empty|pass|passwd|password|pwd|secret|token|key|value)$ )
"""


class Scan:
    """A text, and two views of it with the same positions."""

    __slots__ = ("lower", "text", "words")

    def __init__(self, text: str) -> None:
        plain = text.encode("ascii", "replace")
        self.text = text
        self.lower = plain.lower().decode()
        self.words = plain.translate(_IN_WORD) + b" "
        """`x` for a letter, digit, dash or underscore, else a space; it always ends with one."""


@cache
def pattern(source: str, verbose: bool = False) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | (re.VERBOSE if verbose else 0))


def is_stand_in(value: str) -> bool:
    """A reference to a secret, a placeholder for one, or a word that only says what belongs there."""
    return bool(pattern(_STAND_IN, verbose=True).match(value[:200]))
