"""Values given to a name such as `DB_PASSWORD`, in settings, code, options or a sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hardwon.redact.scan import Scan, Span, pattern
from hardwon.redact.tables import column
from hardwon.redact.values import (
    describes,
    is_hash,
    is_mixed,
    is_name,
    is_password,
    is_random,
    is_stand_in,
    may_be_password,
)

_KEY_OWNERS = """
    api access secret private signing encryption master license account auth app subscription client admin unseal
    preshared shared service role deploy recovery hmac jwt session webhook
"""
# How a name ends, without dashes and underscores, and the kind of secret that it names.
_ENDINGS = (
    (
        "password",
        (
            "password",
            "passwd",
            "passphrase",
            "passcode",
            "passwort",
            "pwd",
            "pw",
            "pass",
            "psk",
            "mnemonic",
            "masterauth",
        ),
    ),
    ("secret", ("secret", "secretkeybase", "secretstring", "secretid", "keydata")),
    ("token", ("token", "credential", "credentials", "creds")),
    ("api-key", tuple(f"{owner}key" for owner in _KEY_OWNERS.split())),
)
_NO_SECRET = (
    "oldpwd",
    "bypass",
    "compass",
    "renderpass",
    "firstpass",
    "secondpass",
    "askpass",
    "proxypass",
    "fastcgipass",
    "nopasswd",
    "pagetoken",
    "nexttoken",
    "continuationtoken",
)
# A name with one of these words is about a secret, or about another sort of key: TOKEN_URL, cache_key.
_ABOUT = """
    id ids name names url uri endpoint file path dir arn type hash sha digest fingerprint checksum length len min max
    ttl policy mode field header env var prefix regex pattern stdin command public pub cache primary foreign sort
    partition idempotency object s3 host gpg no ask algorithm encryption method ref label version site publishable
"""
_VAGUE = frozenset(
    {"key", "keys", "auth", "token", "tokens", "secret", "secrets", "password", "pass", "salt", "salts", "pepper"}
)
# Any other secret, such as `tlsSecret` or `--secret`, is given by its name as often as by its value.
_SECRET_OWNERS = (
    r"(?i)(?:client|jwt|app|api|session|webhook|signing|auth|shared|cookie|consumer|hmac|totp|radius)[_.-]?secret"
)
# "password": "must not be empty" is a message; "correct horse battery staple" is not.
_MESSAGE_WORDS = """
    the a an is are be to of for not your must enter invalid required password secret and or in on with if as at from
    when always never option flag argument instead will can was wrong incorrect failed expired ok no read write
    include omit prompt changed updated
"""
_A_STATE = r"(?:ed|ing|ly|ble|ive|ent|ant|al|ory|ary|own|ten|ect|ure|ous|less|ic|text|ault|where|ong|que|om|lid|ate|s)$"
"""How the last word of "the password is ..." ends when it describes one: expired, correct, mandatory, the default."""
_LONGEST_NAME = 80

_GAP = r"[ \t]{0,30}+"
_NEXT_LINE = r"[ \t]*+\r?\n[-+]?(?:\ {0,6}\d+[→:\t])?[ \t]{0,40}+"
_LINK = rf"""
    (?P<field> ["']?,?(?:{_NEXT_LINE}|\ )?"?(?:parameter|secret)?value"?\ ?[:=]\ ?  # - name: PASSWORD / value: SECRET
             | "?:?\ ?\{{[^{{}}]{{0,200}}?\b(?:default|value)"?\ *[:=]\ ?(?=")     # "password" {{ default = "SECRET"
             | </key>\s{{0,40}}+<string> | >(?=[^<\s]{{1,200}}+</)               # <password>SECRET</password>
             | :[-=](?=[^\s}}]{{1,200}}+\}}) )                                   # ${{PASSWORD:-SECRET}}
  | (?P<code> ["']?[)\]]?\ ?(?:\|\||\?\?|\?:|\ or\ |[=!]==?|\|\ ?default\()\ ?(?=["'])  # env.PASSWORD || "SECRET"
            | (?:["'],\ ?(?:default=)?|\()b?(?=["'][^\n"']{{1,200}}+["']\ ?\)) )   # getenv("PASSWORD", "SECRET")
  | (?P<below> (?::\ [|>]-?|["']?:|\ =){_NEXT_LINE}(?=\S+[ \t]*(?:\r?\n|$)) )    # Password: / SECRET
  | (?P<sign> (?:\\?["']\]?|\*\*|`|\ \d(?=:))? {_GAP}
              (?: [:?]= | => | -> | (?:(?::\ ?&?|\ )(?:str|string)\ )?=(?![=~]) | :(?!:)(?:\*\*)? )
              {_GAP} (?:[rb](?=["']))? )                                         # "password": SECRET
  | (?P<cell> (?:{_GAP}[|?]{_GAP}|\t{_GAP}|\ \ {_GAP})(?=\S+{_GAP}(?:[|?\r\n]|$)) )  # password    SECRET
  | (?P<phrase> (?:\ (?:for|of|to|on)(?:\ [\w.@-]{{1,40}}+){{1,3}}?)?
                (?:\ (?:is|was|to|as|ist|est|es|should\ be)(?:\ (?:now|still|just|set\ to))?:?|:|'s)\ )  # ... is SECRET
  | (?P<space> ["']?\ )                                                          # --password SECRET
"""
_JUDGED = 500
"""A longer value is judged by this many characters, and redacted whole."""
_BARE = r"""(?:[^\s"'`\\<]|<(?!/|br|<)|["'`](?=\w)|\\(?![nrt"'\s]))"""
_VALUE = (
    rf"""(?P<quote>\\?["'`])(?P<quoted>[^\n]{{0,{_JUDGED - 1}}}?)(?<!\\)(?P=quote)"""
    rf"""|\\?["'`]?(?P<bare>{_BARE}{{1,{_JUDGED}}})"""
)
_NEXT_SETTING = r"[;&,](?=[\w .]{1,30}=)|&&"
_CODE = r"""
    [&*!@-]*[A-Za-z_][\w:>-]* (?: [(\[<] | \??\.[A-Za-z_]{2}[A-Za-z_]*\d{0,3}(?:\W|$) )  # lexer.next(), env["KEY"]
  | [(\[{|]                                                                     # (a or b), a YAML block
  | [A-Za-z][a-z]*\d{0,3}(?:[A-Z][a-z]{2,}\d?)+$ | _*[A-Za-z]+\d{0,3}(?:_[A-Za-z]+\d?)+$  # dbPassword, API_TOKEN
"""
_TYPE_OR_VARIABLE = r".*(?:Str|String|Type|Field|Input|Schema|Bytes)$|[a-z].*(?:Pass|Password|Secret|Hash)$|.*[\W_]"


def find(scan: Scan, words: list[str]) -> Iterator[Span]:
    """`words` are those of `WORDS` that the text holds."""
    for word in words:
        at = 0
        while (hit := scan.lower.find(word, at)) >= 0:
            at = scan.words.find(b" ", hit)
            start = scan.words.rfind(b" ", 0, hit) + 1
            if scan.lower[start:at] == "key" and scan.text[start - 1 : start] in (" ", "."):  # "API key", api.key
                start = scan.words.rfind(b" ", 0, start - 1) + 1
            if at - start > _LONGEST_NAME or not (sort := sort_of(scan.text[start:at])):
                continue
            if sort[1] and (cells := column(scan.text, start, at)) is not None:
                yield from ((*cell, sort[0]) for cell in cells)
            elif span := _given(scan, start, at, *sort):
                yield span
                at = span[1]


@lru_cache(maxsize=4096)
def sort_of(name: str) -> tuple[str, bool] | None:
    """The kind of secret that a name suggests, and whether it surely names one."""
    lower = name.lower()
    joined = lower.replace("_", "").replace("-", "").replace(" ", "").replace(".", "").rstrip("0123456789")
    if joined.endswith(_NO_SECRET) or name in ("PWD", "Pass") or lower.startswith(("--no-", "--ask-")):
        return None
    for kind, endings in _ENDINGS:
        if joined.endswith(endings):
            return kind, True
    words = {word.lower() for word in pattern(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])").findall(name)}
    if words.intersection(_ABOUT.split()) or lower.endswith("error") or words.isdisjoint(_VAGUE):
        return None
    return ("password" if words & {"password", "pass"} else "secret"), False


def _given(scan: Scan, name_start: int, name_end: int, kind: str, sure: bool) -> Span | None:
    """The value after a name, if it is a secret."""
    text, name = scan.text, scan.text[name_start:name_end]
    link = pattern(_LINK, verbose=True).match(scan.lower, name_end)
    if not link or not (value := pattern(_VALUE).match(text, link.end())):
        return None
    if link[0] == ":" and text.endswith((":", "/"), 0, name_start):  # arn:...:secret:name, etc/passwd:3
        return None
    quoted, before = value["quote"] is not None, text[max(name_start - 60, 0) : name_start]
    start, end = value.span("quoted") if quoted else _bare(value)
    if name.lower().endswith(("phrase", "mnemonic")) and link.lastgroup == "sign" and not quoted:
        words = pattern(r"[a-z]+(?: [a-z]+){3,24}(?=\.?(?:\n|$))").match(text, start)
        end, quoted = (words.end(), True) if words else (end, False)
    secret, setting = text[start:end], _is_setting(before, name, link)
    if len(secret) < 3 or (link.lastgroup == "space" and secret.startswith("-")):
        return None
    last = text[end : end + 1] in ("", "\r", "\n") or text.startswith(" #", end)
    if not sure:
        likely = _is_vague_secret(secret, name, link.lastgroup or "", setting)
    elif name.lower() in ("pwd", "pass", "pw"):  # also a folder, and a test's verdict
        likely = (setting and len(secret) > 5 and not secret.isdigit()) or (name.islower() and may_be_password(secret))
        likely = likely or (link.lastgroup == "sign" and quoted and name.islower() and is_mixed(secret))
    elif link.lastgroup in ("phrase", "space", "cell", "below", "code") and not setting:
        likely = _is_told(secret, kind, quoted, link.lastgroup or "", last and " to " not in link[0][-4:])
    elif kind == "secret" and _names_one(secret, name, text[end : end + 1]):
        likely = False
    elif kind in ("password", "secret"):
        likely = _is_password(secret, quoted or setting, last) and not (link[0] == " " and _is_message(secret))
    else:
        likely = _is_token(secret, setting and name.isupper())
    if not likely or is_stand_in(secret) or describes(secret) or _is_complaint(before, secret):
        return None
    if not (quoted or setting) and pattern(_CODE, verbose=True).match(secret) and not is_password(secret):
        in_yaml = kind == "password" and link[0] == ": " and last and not before.rpartition("\n")[2].strip(" +-")
        if not in_yaml or pattern(_TYPE_OR_VARIABLE).match(secret):
            return None
    overflow = pattern(f"{_BARE}*").match(text, end) if len(secret) >= _JUDGED else None
    return start, overflow.end() if overflow else end, kind


def _is_setting(before: str, name: str, link: re.Match[str]) -> bool:
    """No program text stands after NAME=, ?name=, ;Name=, -Da.name= or --name, so even a plain word is the secret."""
    if link[0] == "=":
        word = before.rpartition(" ")[2] + name
        return name.isupper() or before.endswith(("?", "&", ";")) or word.startswith("-")
    if link[0] == " ":
        line = before.rpartition("\n")[2].lstrip("+- \t")
        return (
            name.startswith("-")
            or (name.isupper() and line in ("ENV ", "setx ", "setenv ", "set -x ", "set -gx "))
            or (not line and name in ("requirepass", "masterauth", "rootpw", "bindpw", "auth_pass"))
        )
    return link.lastgroup == "field"


def _bare(value: re.Match[str]) -> tuple[int, int]:
    """An unquoted value ends before the next setting and before the sentence's punctuation."""
    first = pattern(_NEXT_SETTING).split(value["bare"], 1)[0]
    return value.start("bare"), value.start("bare") + len(first.rstrip(".,;:)]}"))


def _is_vague_secret(value: str, name: str, link: str, setting: bool) -> bool:
    """A hash or a UUID counts only as a setting, where it is hardly anything but a key."""
    value = value.removeprefix("base64:")
    if link in ("space", "phrase", "cell", "below"):
        return (
            name.lower().endswith(" key")
            and link == "phrase"
            and len(value) >= 32
            and is_hash(value)
            and name.split()[0] in ("the", "my", "our", "this", "new")
        )
    is_key = len(value) >= 20 and is_mixed(value) and (is_hash(value) or value.isalnum())
    named = name.lower() not in ("key", "keys") and " " not in name
    return (
        is_random(value)
        or (is_key and (setting or (named and not name.islower())))
        or (named and (is_password(value) or ("PASS" in name and may_be_password(value))))
    )


def _names_one(value: str, name: str, after: str) -> bool:
    """The name of a secret is no secret: `secret: my-app-tls`, `--secret id=npmrc`."""
    if pattern(r"(?:id|source|src|type|name)=").match(value) or after == "=":
        return True
    variable = name.isupper() and not pattern(r"K8S|KUBE|TLS|PULL|EXISTING").search(name)
    return is_name(value) and not variable and not pattern(_SECRET_OWNERS).search(name)


def _is_told(value: str, kind: str, quoted: bool, link: str, last: bool) -> bool:
    """In a sentence most words after "password is" are only words."""
    if kind != "password":
        long = len(value) >= 20 or (link != "space" and len(value) >= 12 and may_be_password(value))
        return (
            is_password(value) or (long and is_mixed(value) and bool(pattern(r"[\w+/=.-]+$").match(value)))
        ) and not is_name(value)
    if link == "space":
        return (
            may_be_password(value)
            and not any(sign in value for sign in "=/:")
            and not is_hash(value[:40] if len(value) < 12 else "")
        )
    if quoted and link in ("phrase", "code", "below"):
        return " " not in value and not _is_message(value) and not (is_name(value) and not value.isalnum())
    if link == "phrase" and len(value) >= 6 and (value.isdigit() or (last and value.isalpha())):
        return not (_is_message(value) or pattern(_A_STATE).search(value))
    return may_be_password(value) or is_random(value)


def _is_password(value: str, literal: bool, ends_line: bool) -> bool:
    if " " in value or (not literal and not is_mixed(value)):
        return (literal or ends_line) and not _is_message(value)
    return literal or ends_line or may_be_password(value) or is_random(value)


def _is_complaint(before: str, value: str) -> bool:
    """After "invalid password:" comes the reason."""
    return (
        is_name(value)
        and not is_mixed(value)
        and bool(pattern(r"(?i)(?:invalid|wrong|bad|missing|unexpected|unknown|read|get) $").search(before))
    )


def _is_message(value: str) -> bool:
    return not set(value.lower().split()).isdisjoint(_MESSAGE_WORDS.split())


def _is_token(value: str, variable: bool) -> bool:
    if " " in value or value.isdigit() or len(value) < 8:
        return False
    if is_name(value) and not is_hash(value):
        return variable and value.islower()
    return variable or is_mixed(value) or is_random(value) or (len(value) >= 20 and value.isalpha())
