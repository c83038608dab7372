"""Values given to a name such as `DB_PASSWORD`, in settings, code, options or a sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hardwon.redact.scan import WORDS, Scan, Span, is_stand_in, pattern

_KEY_OWNERS = "api access secret private signing encryption master license account auth app subscription client admin"
# How a name ends, without dashes and underscores, and the kind of secret that it names.
_ENDINGS = (
    ("password", ("password", "passwd", "passphrase", "passcode", "pwd", "pass")),
    ("secret", ("secret", "secretkeybase")),
    ("token", ("token", "credential", "credentials")),
    ("api-key", tuple(f"{owner}key" for owner in _KEY_OWNERS.split())),
)
_NO_SECRET = ("oldpwd", "bypass", "compass", "renderpass", "firstpass", "secondpass", "askpass")
# A name with one of these words is about a secret, or about another sort of key: TOKEN_URL, cache_key.
_ABOUT = """
    id ids name names url uri endpoint file path dir arn type hash sha digest fingerprint checksum length len min max
    ttl policy mode field header env var prefix regex pattern stdin command public pub cache primary foreign sort
    partition idempotency object s3 host gpg no ask
"""
# "password": "must not be empty" is a message; "correct horse battery staple" is not.
_MESSAGE_WORDS = "the a an is be to of for not your must enter invalid required password secret"
_LONGEST_NAME = 80

_LINK = r"""
    (?P<sign> (?:\\?["']\]?|\*\*|`)? [ \t]{0,30}+ (?: := | => | =(?![=~]) | :(?!:)(?:\ ?(?:str|string)\ =|\*\*)? )
              [ \t]{0,30}+ (?:[rb](?=["']))? )                                   # "password": SECRET
  | (?P<field> ["']?\n[ \t]{0,40}+value:\ | ",\s{0,40}+"value":\ ? | "\ value=   # - name: PASSWORD / value: SECRET
             | >(?=[^<\s]{1,200}+</) )                                           # <password>SECRET</password>
  | (?P<phrase> (?:\ (?:for|of|to|on)(?:\ [\w.@-]{1,40}+){1,3}?)? (?:\ (?:is|was|to)(?:\ now)?:?|:)\ )  # ... is SECRET
  | (?P<space> \ )                                                               # --password SECRET
"""
_JUDGED = 500
"""A longer value is judged by this many characters, and redacted whole."""
_BARE = r"""[^\s"'`\\<]"""
_VALUE = (
    rf"""(?P<quote>\\?["'`])(?P<quoted>[^\n]{{0,{_JUDGED - 1}}}?)(?<!\\)(?P=quote)"""
    rf"""|\\?["'`]?(?P<bare>{_BARE}{{1,{_JUDGED}}})"""
)
_NEXT_SETTING = r"[;&,](?=[\w .]{1,30}=)|&&"
_CODE = r"""
    [&*!@-]*[A-Za-z_][\w:>-]* (?: [(\[] | \??\.[A-Za-z_]{2}[A-Za-z_]*\d{0,3}(?:\W|$) )  # lexer.next(), env["KEY"]
  | [(\[{|]                                                                     # (a or b), a YAML block
  | [A-Za-z][a-z]*\d{0,3}(?:[A-Z][a-z]{2,}\d?)+$ | _*[A-Za-z]+\d{0,3}(?:_[A-Za-z]+\d?)+$  # dbPassword, API_TOKEN
"""


def find(scan: Scan) -> Iterator[Span]:
    for word in WORDS:
        at = 0
        while (hit := scan.lower.find(word, at)) >= 0:
            at = scan.words.find(b" ", hit)
            start = scan.words.rfind(b" ", 0, hit) + 1
            if scan.lower[start:at] == "key" and scan.text[start - 1 : start] in (" ", "."):  # "API key", api.key
                start = scan.words.rfind(b" ", 0, start - 1) + 1
            sort = _sort(scan.text[start:at]) if at - start <= _LONGEST_NAME else None
            if sort and (span := _given(scan, start, at, *sort)):
                yield span
                at = span[1]


@lru_cache(maxsize=4096)
def _sort(name: str) -> tuple[str, bool] | None:
    """The kind of secret that a name suggests, and whether it surely names one."""
    lower = name.lower()
    joined = lower.replace("_", "").replace("-", "").replace(" ", "").replace(".", "").rstrip("0123456789")
    if joined.endswith(_NO_SECRET) or name in ("PWD", "Pass") or lower.startswith(("--no-", "--ask-")):
        return None
    for kind, endings in _ENDINGS:
        if joined.endswith(endings):
            return kind, True
    words = "".join(f" {char}" if char.isupper() and not name.isupper() else char for char in name).lower()
    words = set(words.replace("_", " ").replace("-", " ").replace(".", " ").split())
    if words.intersection(_ABOUT.split()) or lower.endswith("error"):
        return None
    if "password" in words and name.isupper():  # PASSWORD_PROD
        return "password", False
    return ("secret", False) if words & {"key", "auth", "token", "secret", "password"} else None


def _given(scan: Scan, name_start: int, name_end: int, kind: str, sure: bool) -> Span | None:
    """The value after a name, if it is a secret."""
    text, name = scan.text, scan.text[name_start:name_end]
    link = pattern(_LINK, verbose=True).match(scan.lower, name_end)
    if not link or not (value := pattern(_VALUE).match(text, link.end())):
        return None
    if link[0] == ":" and text.endswith(":", 0, name_start):  # arn:aws:secretsmanager:...:secret:name
        return None
    quoted, setting = value["quote"] is not None, _is_setting(text[max(name_start - 60, 0) : name_start], name, link)
    start, end = value.span("quoted") if quoted else _bare(value)
    secret, assigned = text[start:end], link.lastgroup in ("sign", "field")
    if not sure:
        likely = assigned and (_is_random(secret, setting) or (kind == "password" and _is_mixed(secret)))
    elif name.lower() in ("pwd", "pass"):  # also a folder, and a test's verdict
        likely = setting or (assigned and name.islower() and _is_mixed(secret) and len(secret) >= 5)
    elif not (assigned or setting):
        likely = _is_told(secret, kind, quoted, link.lastgroup == "phrase")
    elif kind in ("password", "secret"):
        likely = setting or _is_password(secret, kind, quoted, _ends_line(text, end))
    else:
        likely = _is_token(secret, setting)
    if not likely or len(secret) < 3 or is_stand_in(secret) or (link[0] == " " and secret.startswith("-")):
        return None
    if not (quoted or setting) and pattern(_CODE, verbose=True).match(secret):
        return None
    overflow = pattern(f"{_BARE}*").match(text, end) if len(secret) == _JUDGED else None
    return start, overflow.end() if overflow else end, kind


def _is_setting(before: str, name: str, link: re.Match[str]) -> bool:
    """No program text stands after NAME=, ?name=, ;Name=, -Da.name= or --name, so even a plain word is the secret."""
    if link[0] == "=":
        word = before.rpartition(" ")[2] + name
        return name.isupper() or before.endswith(("?", "&", ";")) or word.startswith("-")
    return link.lastgroup == "field" or (link[0] == " " and name.startswith("--"))


def _bare(value: re.Match[str]) -> tuple[int, int]:
    """An unquoted value ends before the next setting and before the sentence's punctuation."""
    first = pattern(_NEXT_SETTING).split(value["bare"], 1)[0]
    return value.start("bare"), value.start("bare") + len(first.rstrip(".,;:)]}"))


def _ends_line(text: str, at: int) -> bool:
    return text[at : at + 1] in ("", "\r", "\n") or text.startswith(" #", at)


def _is_mixed(value: str) -> bool:
    """Letters with digits, as in `hunter2`."""
    return " " not in value and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_random(value: str, setting: bool) -> bool:
    """Long and patternless. A hash or a UUID counts only as a setting, where it is hardly anything but a key."""
    if len(value) < 20 or not _is_mixed(value) or not pattern(r"[\w+/=-]+$").match(value):
        return False
    capitals = sum(map(str.isupper, value)) / len(value)
    return 0.2 < capitals < 0.8 or (setting and bool(pattern(r"[0-9a-fA-F-]+$|[A-Za-z0-9]+$").match(value)))


def _is_told(value: str, kind: str, quoted: bool, phrase: bool) -> bool:
    """In a sentence most words after "password is" are only words."""
    if kind == "password" and phrase:
        return (quoted and " " not in value) or (len(value) >= 6 and (_is_mixed(value) or value.isdigit()))
    if kind == "password":
        return len(value) >= 7 and _is_mixed(value) and not any(sign in value for sign in "=/.:")
    return len(value) >= (12 if phrase else 20) and _is_mixed(value) and bool(pattern(r"[\w+/=.-]+$").match(value))


def _is_password(value: str, kind: str, quoted: bool, ends_line: bool) -> bool:
    if quoted:
        return " " not in value or set(value.lower().split()).isdisjoint(_MESSAGE_WORDS.split())
    names_another = kind == "secret" and "secret" in value.lower() and value.islower() and not value.isalpha()
    return _is_mixed(value) or (ends_line and not names_another)


def _is_token(value: str, setting: bool) -> bool:
    if " " in value or value.isdigit():
        return False
    return len(value) >= 8 and (setting or _is_mixed(value) or (len(value) >= 20 and value.isalpha()))
