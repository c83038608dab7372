"""Replacing secrets in text with `[REDACTED:kind]`, before anything is stored or sent.

The hook imports this module, so it uses the standard library only and compiles a pattern when a text first needs it.
Every pattern starts at a literal and repeats within bounds, which keeps the time linear.
"""

import re
from collections.abc import Iterator
from functools import cache

TYPE_CHECKING = False  # importing `typing` would cost the hook more than all of this module
if TYPE_CHECKING:
    from typing import Any

Span = tuple[int, int, str]

_MARKER = "[REDACTED:"
# Keys that announce themselves. Each holds a run of at least 20 letters, digits, dashes and underscores.
_KEYS = {
    "aws-key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|ABSK[\w+/]{40,}=*",
    "github-token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
    "gitlab-token": r"gl(?:pat|ptt|rt|dt|cbt|oas|agent)-[\w-]{20,}(?:\.\w\w\.\w+)?",
    "anthropic-key": r"sk-ant-[\w-]{20,}",
    "openai-key": r"sk-(?:(?:proj|svcacct|admin|or-v1|lf)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    "stripe-key": r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/]{24,}=*",
    "slack-token": r"(?:xox[abcdeoprs]|xapp)-\d[\w-]{15,}",
    "google-key": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}|1//0[\w-]{30,}",
    "huggingface-token": r"hf_[A-Za-z0-9]{30,}",
    "registry-token": r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}|dckr_[op]at_[\w-]{20,}|rubygems_[0-9a-f]{40,}",
    "vault-token": r"hv[sbr]\.[\w-]{24,}|dp\.(?:pt|st|sa|ct)\.[\w.-]{30,}|ops_eyJ[\w+/-]{30,}=*",
    "private-key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}|LS0tLS1CRUdJTi(?:BSU0Eg|BFQyB|BQUklW|BPUEVO)[\w+/]{20,}=*",
    "jwt": r"eyJ[\w-]{8,2000}+(?:\.[\w-]*+){2,4}",
    "api-key": (
        r"SG\.[\w-]{20,24}\.[\w-]{30,}"  # SendGrid
        r"|(?:SK|key-|dapi|shp(?:at|ca|pa|ss)_|do[opr]_v1_|sbp_|PMAK-|pul-)[0-9a-f]{32}[0-9a-f-]*"  # Twilio, Shopify...
        r"|(?:gsk_|xai-|pplx-|r8_|csk-|fw_|lin_api_|ntn_|rnd_|nfp_|phx_|pcsk_|napi_|lsv2_(?:pt|sk)_)[A-Za-z0-9]{24}\w*"
        r"|(?:nvapi-|tvly-|tskey-|glsa_|glc_|sntry[su]_|ATATT3|sq0(?:atp|csp)-|figd_|pscale_(?:tkn|pw)_|sb_secret_"
        r"|NRAK-|HRKU-|CFPAT-|fm2_|bkua_|CCIPAT_)(?=[\w-]{0,40}\d)[\w+/=-]{20,}"
        r"|\d{8,10}:AA[\w-]{33}"  # Telegram
        r"|[A-Za-z0-9]{14}\.atlasv1\.[\w-]{40,}"  # Terraform
        r"|[\w~.-]{3}\dQ~[\w~.-]{31,34}"  # Microsoft Entra
    ),
}
_RUN = b"x" * 20
_RUN_MASK = bytes(120 if byte < 128 and (chr(byte).isalnum() or byte in b"_-") else 32 for byte in range(256))

_WORD = r"""(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`;|&<>\\-][^\s"'`;|&<>\\]{0,200})"""
_OPTIONS = r"[^\n;|&]{0,300}?"
# Places where only a secret can stand, as (kind, literal, what follows it), matched in lower case.
_PLACES = (
    # postgres://app:SECRET@db/shop
    (
        "password",
        "://",
        r"[^\s:/@\"'<>]{0,100}+:(?!\d{1,5}[/?])(?P<value>[^\s\"'<>]{1,200}?)@(?![^\s/@\"'<>]{0,100}+@)[\w\[$%{/]",
    ),
    # https://SECRET@github.com/shop
    ("token", "://", r"(?=[a-z_-]{0,100}\d)(?P<value>[\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@"),
    # https://hooks.slack.com/services/SECRET
    ("webhook", "://", r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{24,200})"),
    # Authorization: Basic SECRET
    (
        "token",
        "authorization",
        r"""\\?["']?\]?[ \t]{0,3}[:=,][ \t]{0,3}\\?["']?(?:(?:basic|bearer|token|bot|apikey|ssws|negotiate|ntlm) +(?=[a-z-]{0,100}[\d_=+]|[a-z]{12})|(?=[a-z]{0,100}\d))(?P<value>[\w+/=.~:-]{6,})""",
    ),
    # Bearer SECRET
    ("token", "bearer ", r"(?=[a-z_.-]{0,100}\d)(?P<value>[\w+/=.~-]{12,})"),
    # Cookie: session=SECRET; theme=dark
    (
        "cookie",
        "cookie",
        r"""\\?["']?(?::[ \t]?| )\\?["']?[\w.-]{1,100}=(?P<value>[^\s;"'\\`]+(?:; ?(?!path|domain|expires|max-age|samesite)[\w.-]{1,100}=[^\s;"'\\`]*)*)""",
    ),
    # ...?X-Amz-Signature=SECRET, ...&sig=SECRET
    ("token", "sig", r"(?:(?<=[?&]sig)|nature)=(?P<value>[\w%+/=-]{20,})"),
    # curl -u admin:SECRET
    ("password", "curl", rf"""{_OPTIONS}\s(?:-[a-z]{{0,3}}u ?|--(?:proxy-)?user[ =])["']?[^\s:"'/]{{0,100}}:{_WORD}"""),
    # redis-cli -a SECRET
    ("password", "redis-cli", rf"{_OPTIONS} -a {_WORD}"),
    # docker login -u ci -p SECRET
    ("password", " login ", rf"(?:{_OPTIONS} )?-p {_WORD}"),
    # sshpass -p SECRET ssh host
    ("password", "sshpass", rf" -p ?{_WORD}"),
    # CREATE USER app IDENTIFIED BY 'SECRET'
    ("password", "identified ", r"(?:with \w+ )?by (?P<value>'[^'\n]{1,200}')"),
    # ALTER ROLE app WITH PASSWORD 'SECRET'
    ("password", "password '", r"(?P<value>[^'\s]{1,200})'(?:;|[ \t]*[\"\n]|\Z| (?:valid|login|create|super))"),
    # openssl pkcs12 -passin pass:SECRET
    ("password", " pass:", _WORD),
    # machine example.org login me password SECRET
    ("password", "machine ", rf"\S{{1,100}}\s+login \S{{1,100}}\s+password {_WORD}"),
)
# mysql -uroot -pSECRET. Case matters here: -P is the port.
_MYSQL = rf"(?:mysql|mariadb)\w{{0,10}}(?= ){_OPTIONS} -p{_WORD}"

# A name that holds one of these words, and the kind of secret that it may be given.
_NAMES = {
    "pass": "password",
    "pwd": "password",
    "secret": "secret",
    "token": "token",
    "key": "api-key",
    "auth": "token",
    "credential": "secret",
}
_GIVEN = r"""(?P<rest>[\w-]{0,30}+)(?P<link>
      (?:\\?["']\]?|\*\*|`)?[ \t]{0,20}+(?::=|=>|=(?![=~])|:(?!:)(?:\ ?(?:str|string)\ =|\*\*)?)[ \t]{0,20}+  # = :
    | ["']?\n[ \t]{0,40}value:\ |",\s{0,40}"value":\ ?|"\ value=   # a name and its value as two fields
    | >(?=[^<\s]{1,200}</)                                          # <password>SECRET</password>
    | (?:\ (?:for|of|to|on)(?:\ [\w.@-]{1,40}){1,3}?)?\ (?:is|was|to)(?:\ now)?:?\  # the password for db is SECRET
    | \ (?=[`"']|[a-z_-]{0,60}\d)|(?<=-password)\ 
    )(?=[^\s,;)\]}])"""
_VALUE = r"""(?P<quote>\\?["'`])(?P<quoted>(?:[^\n\\]|\\.){0,4000}?)(?P=quote)|\\?["'`]?(?P<bare>[^\s"'`\\<]+)"""
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:db|pg|admin|user|store|key|root|smtp|ssh)?pass|pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app|subscription)[_ -]?key)"
    r"(?:[_-]?(?:base|value|data|b64|base64|\d+))?$"
)
_NOT_A_SECRET = (
    r"\[REDACTED|\$[{(A-Za-z_]|\$\d$|%[(\w]\w*[%)]?s?$|[#{]\{|\{[\w.\[\]'\"()]*\}?$|<|[!*&]\w+$|!vault|\W+$|(?:.*\W)?(?:x{3,}|\*{3,})\W*$"
    r"|.*(?:\.\.\.|…)$|(?:~|\.{1,2})?/[\w.-]{1,20}(?:/[\w.-]{1,20})*$|\w+://|(?i:your[_ -]|my[_-]?(?:api|token|secret|pass)\D*$|(?:true|false|none|null|nil"
    r"|undefined|yes|no|on|off|str|string|int|bool|boolean|bytes|any|text|required|optional|redacted|hidden|empty"
    r"|pass|passwd|password|secret|token|key|value)$)"
)
# lexer.next(), args.password, os.environ["KEY"], Optional[str], dbPassword, API_TOKEN
_CODE = r"[&*!@(\[{]*[A-Za-z_][\w:>-]*(?:[(\[]|\??\.[A-Za-z_]\w{0,25}(?:\W|$))|[(\[{]|[a-z]+(?:[A-Z][a-z]{2,}\d{0,3})+$|[A-Za-z]+\d{0,3}(?:_[A-Za-z]+\d{0,3})+$"

_BREAK = r"(?:[ \t\"',+]{0,8}+(?:\r?\n|\\{1,2}r?\\?n| )(?:[ \t\"'>#+-]|\d{1,6}[\t→:]){0,40}+)"
_PEM_EDGE = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PEM_BODY = rf"(?:{_BREAK}{{0,3}}+(?:[A-Za-z0-9+/=]{{16,}}+|[A-Z][\w-]{{3,12}}: [^\n\\]{{1,80}}))++(?:{_BREAK}[A-Za-z0-9+/=]{{1,15}}+(?=\W*(?:\Z|-----)))?"

_compiled = cache(re.compile)


def redact(text: str) -> str:
    """The text with each secret replaced by `[REDACTED:kind]`. Redacting it again changes nothing."""
    while spans := _secrets(text):
        pieces, at = [], 0
        for start, end, kind in spans:
            pieces += text[at:start], f"{_MARKER}{kind}]"
            at = end
        text = "".join([*pieces, text[at:]])
    return text


def redact_all(value: "Any") -> "Any":
    """Redact every string in nested dictionaries, lists and tuples. A key such as `password` condemns its value."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact_all(key): _redact_field(key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = map(redact_all, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return value


def secret_kinds(text: str) -> list[str]:
    """The kinds of secret in the text, each once, in order of appearance."""
    return list(dict.fromkeys(kind for _, _, kind in _secrets(text)))


def _redact_field(key: object, value: object) -> object:
    value = redact_all(value)
    if isinstance(key, str) and isinstance(value, str) and len(value) < 4000 and "\n" not in value:
        name = f'"{key}": "'
        for start, end, kind in _secrets(f'{name}{value}"'):
            if start >= len(name):
                return f"{value[: start - len(name)]}{_MARKER}{kind}]{value[end - len(name) :]}"
    return value


def _secrets(text: str) -> list[Span]:
    """Spans in order and without overlap. Of two that start together, the earlier rule names the kind."""
    if len(text) < 8:
        return []
    plain = text.encode("ascii", "replace")  # one byte a character, so that positions carry over
    lower = plain.lower().decode()
    found = [*_private_keys(text), *_keys(text, plain), *_in_places(text, lower), *_named(text, lower)]
    spans: list[Span] = []
    for start, end, kind in sorted(found, key=lambda span: span[0]):
        if _MARKER in text[max(start - len(_MARKER), 0) : end]:
            continue
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1]), spans[-1][2]
        else:
            spans.append((start, end, kind))
    return spans


def _private_keys(text: str) -> Iterator[Span]:
    """The body after a BEGIN line, or before an END line: output is often cut so that only one of them is left."""
    if "PRIVATE KEY" not in text:
        return
    done = 0
    for edge in _compiled(_PEM_EDGE).finditer(text):
        if edge[1] == "BEGIN":
            if body := _compiled(_PEM_BODY).match(text, edge.end()):
                yield edge.start(), body.end(), "private-key"
            done = body.end() if body else edge.end()
            continue
        bodies = [body.span() for body in _compiled(_PEM_BODY).finditer(text, done, edge.end())]
        if bodies and edge.start() - bodies[-1][1] < 60:
            yield bodies[-1][0], edge.end(), "private-key"
        done = edge.end()


def _keys(text: str, plain: bytes) -> Iterator[Span]:
    mask, at = plain.translate(_RUN_MASK) + b" ", 0
    while (start := mask.find(_RUN, at)) >= 0:
        begin, at = max(start - 40, at), mask.find(b" ", start)
        run = text[start:at]
        if run.replace("_", "").replace("-", "").isalpha() and not _compiled(r"[A-Z]{4}|[a-z]{20}").search(run):
            continue  # a long name in code
        for hit in _any_key().finditer(text, begin, at + 5000 if text[at : at + 1] in ".+/=~" else at):
            yield hit.start(), hit.end(), list(_KEYS)[(hit.lastindex or 1) - 1]
            at = max(at, hit.end())


@cache
def _any_key() -> re.Pattern[str]:
    keys = "|".join(f"({pattern})" for pattern in _KEYS.values())
    return re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[23][0-9A-F]))(?=\w)(?:{keys})", re.ASCII)


def _in_places(text: str, lower: str) -> Iterator[Span]:
    hits = [
        (kind, _compiled(re.escape(literal) + rest).finditer(lower))
        for kind, literal, rest in _PLACES
        if literal in lower
    ]
    if " -p" in text:
        hits.append(("password", _compiled(_MYSQL).finditer(text)))
    for kind, matches in hits:
        for match in matches:
            start, end = match.span("value")
            if text[start] in "\"'":
                start, end = start + 1, end - 1
            if not _compiled(_NOT_A_SECRET).match(text[start : min(end, start + 200)]):
                yield start, end, kind


def _named(text: str, lower: str) -> Iterator[Span]:
    """Values given to a name such as `DB_PASSWORD`, in code, settings, options or a sentence."""
    for word, kind in _NAMES.items():
        if word not in lower:
            continue
        at = 0
        while given := _compiled(word + _GIVEN, re.VERBOSE).search(lower, at):
            at = given.end("rest")
            if (value := _compiled(_VALUE).match(text, given.end())) and (
                span := _given_secret(text, given, value, kind)
            ):
                yield *span, kind
                at = span[1]


def _given_secret(text: str, given: re.Match[str], value: re.Match[str], kind: str) -> tuple[int, int] | None:
    before = text[max(given.start() - 40, 0) : given.start()]
    stem = _compiled(r"[\w-]*").match(before[::-1])
    name = (stem[0][::-1] if stem else "") + text[given.start() : given.end("rest")]
    link, quoted = given["link"], value["quote"] is not None
    start, end = value.span("quoted" if quoted else "bare")
    if not quoted:
        end = start + len(_compiled(r"[;&,](?=[\w ]{1,30}=|$)|&&").split(text[start:end], 1)[0].rstrip(".,;:)]}"))
    secret = text[start : min(end, start + 200)]
    if len(secret) < 3 or _compiled(_NOT_A_SECRET).match(secret):
        return None
    setting = (link == "=" and (name.isupper() or before.endswith((";", "?", "&")))) or name.startswith("--")
    if not (quoted or setting) and _compiled(_CODE).match(text[start : min(end + 1, start + 200)].rstrip(".,;:)]} \n")):
        return None
    mixed = not secret.isdigit() and any(map(str.isdigit, secret)) and " " not in secret
    if not _compiled(_SECRET_NAME).search((before[-12:] + text[given.start() : given.end("rest")]).lower()):
        weak = name.isupper() or name.lower().endswith(("auth", "key-data"))
        return (
            (start, end)
            if weak and mixed and len(secret) >= 20 and link.strip() and _compiled(r"[\w+/=-]+$").match(secret)
            else None
        )
    if link == " " or link.endswith((" is ", " was ", " to ", " now ", "is: ")):
        likely = setting or (mixed and len(secret) >= (6 if kind == "password" and link != " " else 16))
        likely = likely or (quoted and kind == "password" and link != " " and " " not in secret)
    elif kind in ("password", "secret") and name != "PWD":
        alone = text[end : end + 1] in "\r\n" and link.strip() == ":"
        likely = mixed or setting or alone or (quoted and secret.count(" ") < (6 if "phrase" in name.lower() else 1))
    else:
        likely = (
            (mixed and len(secret) >= 8)
            or (len(secret) >= (8 if setting else 20) and secret.isalpha())
            or (setting and len(secret) >= 8 and not secret.isdigit())
        )
    return (start, end) if likely else None
