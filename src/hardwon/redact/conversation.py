"""Secrets that only their setting gives away: what a command prints, what a file holds, what was said before."""

from collections.abc import Callable, Iterable, Iterator

from hardwon.redact import replaced, secrets_in
from hardwon.redact.scan import MARKER, Span, pattern, unquoted
from hardwon.redact.values import is_hash, is_mixed, is_name, is_password, is_random, is_stand_in, may_be_password

MOST_REMEMBERED, LONGEST_JUDGED = 50, 4000
_LONGEST_READ = 200
_NAME = (
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|cred(?:ential)?s?|psk|salt|auth)"
    r"(?![a-z]|_(?:file|path|id|name|url|dir))"
)
# Commands whose output is a secret, or a list of them, by a word that each holds.
_REVEALS = {
    "echo printf write": rf"(?:echo|printf|write-\w+) [^|;&\n]{{0,40}}[$%](?:env:|\{{)?(?!pwd)\w*{_NAME}"
    r"(?![^|;&\n]*\|)",
    "printenv get nmcli raw jq yq": rf"(?:printenv|config(?:ure)?[ :]-*get|nmcli -s|jq -r|yq|output -raw) "
    rf"[^|;&\n]{{0,80}}{_NAME}",
    "vault bao": r"(?:vault|bao) (?:kv get|read|print|token create|write)|ansible-vault (?:view|decrypt)",
    "op pass gopass bw rbw": r"\b(?:op (?:read|item get)|(?:go)?pass (?:show|\S+/)|r?bw (?:get|unlock))",
    "token": r"auth (?:\S+ )?(?:print-\w+-)?token|(?:create|generate)[ -]token|token create|get-\w+-token"
    r"|secrets\.token_",
    "password decryption fill": r"get-login-password|find-\w+-password|--with-decryption|credential fill",
    "secret secrets": r"secrets? (?:show|get|download|versions access|view)|get-secret-value|secret-tool lookup"
    r"|(?:kubectl|oc) [^|;&\n]{0,80}secrets?\b[^|;&\n]{0,200} -o(?! ?(?:name|wide))|(?:doppler|infisical|rails) secret",
    "sops gpg age": r"sops (?:-d|--decrypt|decrypt)|\b(?:gpg|age) (?:[^|;&\n]{0,40} )?(?:-d|--decrypt)\b",
    "rand pwgen mkpasswd genkey genpsk urandom randombytes generate": r"openssl rand|pwgen|mkpasswd|genkey|genpsk"
    r"|/dev/urandom|randombytes|generate_key|key:generate",
    "terraform tofu terragrunt pulumi": r"(?:terraform|tofu|terragrunt|pulumi stack)(?: -\S+)? output",
}
_BY_TERM = {term.encode(): source for terms, source in _REVEALS.items() for term in terms.split()}
_NAMES = frozenset(b"password passwd pass secret secrets token key apikey credentials base".split())
_TERMS = bytes(bytes([byte]).lower()[0] if bytes([byte]).isalpha() else 32 for byte in range(256))
_FILE = r"""(?ix)
    \.env(?!\.(?:example|sample|template))[\w.]* | [\w.-]+\.(?:env|pem|key|tfvars) | id_[a-z\d]+ | shadow
  | \.(?:pgpass|netrc|npmrc|pypirc|htpasswd|my\.cnf)
  | [\w.-]{0,40}(?:secret|credential|passw(?:or)?d|token|pass|key)s?(?:\.(?:txt|ya?ml|json|toml|ini))?
"""
_ENTRY = r"""(?mx) ^[-+]?[ \t]*+ (?:\d+[→\t])? (?:export\ )?
    (?: "?(?P<name>[\w./-]++)"? (?:[ \t]*+[:=][ \t]*+|[ \t]{2,}+) )?  (?P<value>\S+?) ,?[ \t\r]*$"""
_PLAIN_FIELD = r"""(?ix).*(?:user|name|namespace|host|url|uri|endpoint|ip|address|id|arn|region|zone|time|timestamp|date
    |version|kind|type|duration|path|port|bucket|email|model|image)s?$"""


class Secrets:
    """Follows one conversation. A secret that was seen once is replaced wherever it shows again."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def message(self, text: str, by_person: bool) -> str:
        if by_person and len(text) <= LONGEST_JUDGED:
            text = self._hide(self._hide(text, secrets_in), _values if "\n" not in text else lambda _: ())
        return self._again(text)

    def call(self, kind: str, text: str, path: str, output: str) -> tuple[str, str]:
        """A tool call's text, which is a command or an edit, and its output."""
        if kind == "edit":
            text = self._file(path, text)
        elif kind == "read":
            output = self._file(path, output)
        elif kind == "command" and output:
            if len(text) < _LONGEST_READ and (words := text.split())[1:]:
                output = self._file(words[-1].strip("\"'") if words[0] in ("cat", "head", "tail") else "", output)
            output = self._hide(output, lambda shown: _printed(text[:LONGEST_JUDGED].lower(), shown))
        return self._again(text), self._again(output)

    def _file(self, path: str, content: str) -> str:
        if len(content) > LONGEST_JUDGED or not holds_secrets(path):
            return content
        return self._hide(self._hide(content, secrets_in), lambda rest: _values(rest, listed=True))

    def _hide(self, text: str, find: Callable[[str], Iterable[Span]]) -> str:
        spans = list(find(text))
        for start, end, kind in spans:
            value = text[start:end]
            if len(self._known) < MOST_REMEMBERED and (
                is_password(value) or (len(value) >= 16 and is_mixed(value) and not is_name(value))
            ):
                self._known[value] = kind
        return replaced(text, spans)

    def _again(self, text: str) -> str:
        for value, kind in self._known.items():
            text = text.replace(value, f"{MARKER}{kind}]")
        return text


def holds_secrets(path: str) -> bool:
    """Whether it is a file such as `.env` or `credentials.json`."""
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return bool(pattern(_FILE).fullmatch(name)) or (folder.endswith("secrets") and "." not in name)


def _printed(command: str, output: str) -> Iterable[Span]:
    """`command` is in lower case."""
    terms = command.encode("ascii", "replace").translate(_TERMS).split()
    if any(pattern(_BY_TERM[term]).search(command) for term in _BY_TERM.keys() & terms):
        alone = output.count("\n") < 2 and not pattern(rf" output\b(?!.*{_NAME})").search(command)
        return _values(output, sure=alone, listed=True)
    return _values(output) if len(output) <= LONGEST_JUDGED and not _NAMES.isdisjoint(terms) else ()


def _values(text: str, sure: bool = False, listed: bool = False) -> Iterator[Span]:
    """Lines that hold a value and nothing else; in a list of secrets also those with a name.

    A value must look like a secret, unless the first line is `sure` to be one.
    """
    for entry in pattern(_ENTRY).finditer(text):
        name, (start, end) = entry["name"], unquoted(text, *entry.span("value"))
        if name and not text[start:end].strip("="):  # base64 with its padding
            name, start = None, entry.start("name")
        line = entry[0].rstrip()
        if sure := sure and not entry.start() and " " not in line:
            name, (start, end) = None, unquoted(text, 0, len(line))
        value = text[start:end]
        if (
            len(value) < 5
            or is_stand_in(value)
            or MARKER in value
            or (name and (not listed or pattern(_PLAIN_FIELD).match(name)))
        ):
            continue
        alike = is_password(value) or (is_random(value) and "/" not in value[:1])
        probable = (
            listed
            and (
                may_be_password(value)
                or (len(value) >= 20 and is_mixed(value) and is_hash(value))
                or (len(value) >= 20 and value.isalnum())
            )
            and (value.isalnum() or not is_name(value))
        )
        if (sure and not value.isdigit()) or alike or probable:
            yield start, end, "secret"
