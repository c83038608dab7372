"""Secrets that nothing names: a random string, or what looks like a password near a word about logging in."""

from collections.abc import Iterator

from hardwon.redact.scan import Scan, Span, pattern
from hardwon.redact.values import is_hash, is_mixed, is_password, is_random

SHORTEST_KEY = 24
_REACH = 120
_IN_VALUE = bytes(byte if bytes([byte]).isalnum() or byte in b"!@#$%^&*+/_-" else 32 for byte in range(256))
_CUE = (
    r"(?i)pass(?!e[ds]\b|ing)|pw|cred|log ?(?:in|on)|sign ?in|auth(?!or\b)|secret|admin|root|user|account|sudo|ssh"
    r"|wi-?fi|crypt|connect|token|\b(?:pin|key|value|default|send|try|use)\b| -[pwak]"
    r"|kennwort|wachtwoord|contraseña|clave|senha|hasło|lösenord|şifre|[пП]ароль|密码|密碼|口令|パスワード|비밀번호"
)
_GENERATED = r"(?=.{11})(?:[A-Z][a-z]{2,}\d{2,}[a-z]{3,}$|(?=.*[A-Z].*[A-Z])(?=.*\d).+[!#$%^&*].+[!#$%^&*])"
"""So unlike a name that it needs no cue."""
_KEY_CUE = (
    r"(?i)(?:(?:token|secret|password|api[ _-]?key)(?:[^\n]{0,40}|.{0,40}:\s+)"
    r"""|\w key ?[:=] ?["'`]?)$"""
)
_DIGEST = r"(?i)sha|hash|commit|digest|sum\b|\brev|head|merge"
# What stands before a random string that is no secret.
_PUBLIC = r"""(?ix)
    (?: (?<![a-z])(?:sha\d*|md5|h1|id|ids|etag|nonce|cursor|commit|digest|hash|checksum|integrity|fingerprint|signature
                   |base64|(?:ssh|ecdsa)-[\w-]+|pub(?:lic)?[\ _-]?keys?|peer|recipient|site[_-]?key|kid|sum)
      | (?-i:[a-z]I[dD]s?) ) (?:\ is)? \W{1,6} $
  | [./?&]\w{0,12}=$ | [.\\]$                                     # part of an address or a path
"""
_PUBLIC_START = r"""(?x)
    (?:toolu|srvtoolu|call|msg|req|resp|ses|session|prt|run|thread|asst|file|chatcmpl|cus|pi|ch|sub|price|prod|evt|acct
       |pm|user|org|prj|dpl|team|pk|sha\d+|sb_publishable|phc)[_-]  # ids of API objects, and keys meant for browsers
  | [A-Z]{1,6}_[kl][wAg] | MD[A-Z]\w{0,3}[Oo6]                     # GitHub's node ids
  | AAAA[BCE] | MI[IG] | iVBOR | R0lGOD | Qm | 12D3Koo | /          # public keys, certificates, images, IPFS, paths
"""


def find(scan: Scan) -> Iterator[Span]:
    at, text = 0, scan.text
    view = scan.plain.translate(_IN_VALUE)
    for run in [w for w in view.split() if len(w) > 7 and not (w.isalpha() or w.islower() or w.isupper())]:
        start = view.find(run, at)
        at, value = start + len(run), run.decode()
        if len(value) >= SHORTEST_KEY and _is_key(value):
            if len(value) < len(text) - 2 and not _is_public(text, start, at):  # alone, it is an id in a field
                yield start, at + len(text[at : at + 2]) - len(text[at : at + 2].lstrip("=")), "secret"
            continue
        if value.count("/") == 1 and not text.endswith(".", 0, start):  # admin/Summer2026
            start, value = start + value.index("/") + 1, value.partition("/")[2]
        if value.startswith(("-p", "**")):
            start, value = start + 2, value[2:].removesuffix("**")
        end = start + len(value)
        if (
            is_password(value)
            and not pattern(r"\(|\.\w|::").match(text, end)
            and not text.endswith((".", "::"), 0, start)
        ):
            around = f"{text[max(start - _REACH, 0) : start]} {text[end : end + _REACH // 3]}"
            likely = pattern(_CUE).search(around) or (pattern(_GENERATED).match(value) and len(value) < len(text))
            if likely and not _is_public(text, start, end):
                yield start, end, "password"


def dull_keys(scan: Scan) -> Iterator[Span]:
    """In one case, as hashes are too. So a word about keys must stand just before."""
    text, end = scan.text, 0
    while (start := scan.words.find(b"x" * SHORTEST_KEY, end)) >= 0:
        value = text[start : (end := scan.words.find(b" ", start))]
        if not (value.isalnum() and value.islower() and is_mixed(value)) or (len(value) < 32 and is_hash(value)):
            continue
        before = text[max(start - 70, 0) : start]
        in_address = before.endswith(("/", ".", "@", ":")) or pattern(r"/|\.\w").match(text, end)
        cued = not in_address and pattern(_KEY_CUE).search(before) and not pattern(_DIGEST).search(before[-45:])
        if cued and not _is_public(text, start, end):
            yield start, end, "secret"


def _is_key(value: str) -> bool:
    return is_random(value) and sum(map(value.count, "/_-")) <= 2 + len(value) // 16 and any(map(str.isdigit, value))


def _is_public(text: str, start: int, end: int) -> bool:
    opened = text.rfind("-----BEGIN ", max(start - 8000, 0), start)
    in_certificate = (
        opened >= 0 and "PRIVATE" not in text[opened : opened + 40] and "-----END" not in text[opened:start]
    )
    return bool(
        in_certificate
        or pattern(_PUBLIC).search(text[max(start - 30, 0) : start])
        or pattern(_PUBLIC_START).match(text, start)
        or pattern(r"\.[a-z]{2,4}\b|[^-]{0,2000}-----END CERT").match(text, end)
    )
