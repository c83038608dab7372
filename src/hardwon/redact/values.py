"""Judging a value by its looks alone."""

from hardwon.redact.scan import pattern

_STAND_IN = r"""
    \[REDACTED | \[[a-z\ ]+\]?$ | <(?:[\w\ .-]*>|[a-zA-Z_-]*$) | \W+$  # [secure], <password>, ******
  | [A-Z_]*(?:PASSWORD|TOKEN|SECRET|KEY)$       # --password=DB_PASSWORD
  | \$[{(] | \$[A-Z_][A-Z\d_]*$ | \$[A-Za-z_:]+\d?$ | \$\d$  # ${VAR}, $(cat file), $DB_PASS, $env:Token
  | %\w+%$ | %(?:\(\w+\))?[sqv]$                # %TOKEN%, %(name)s
  | [#{]\{ | \{[\w.\[\]'"()]*\}?$               # {{ vault_password }}, {password}
  | ![A-Za-z]+$ | [*&][a-z_]+$                  # YAML's !vault and *anchor
  | (?:.*[\W_])?(?:[xX]{3,}|\*{3,})\W*$         # ghp_xxxx
  | .*(?:\.\.\.|…|EXAMPLE(?:KEY)?|[_-](?:here|HERE))$  # sk-ant-..., the keys in AWS's manuals, key-goes-here
  | (?:~|\.{0,2})(?:/[a-z_.-][\w.-]{0,19})+$ | \w+://  # /run/secrets/db, an address
  | [\w./@-]+\.(?:pem|key|crt|json|txt|ya?ml|env|p12|gpg)$  # the file that holds it
  | (?:process\.env|os\.(?:environ|getenv)|secrets|var|settings|config)[.(\[]       # where it is kept
  | \d{4}-\d\d-\d\dT[\d:.Z+]+$ | v?\d+(?:\.\d+)+$ | \d+-[a-z]+$  # a time, a version, 128-bit
  | (?:arn|env|file|vault):[\w/] | [\w-]+:latest$
  | (?i: your[_ -] | (?:true|false|none|null|nil|undefined|yes|off|str|string|int|bool|boolean|bytes|any|text|todo
                       |required|optional|redacted|hidden|masked|empty|missing|set|unset|sensitive|enabled|disabled
                       |inherit|https?|ssh|placeholder|n/a|bytea|change_?me|base64
                       |pass|passwd|password|pwd|secret|token|key|value)$ )
"""
_TECHNICAL = r"""(?ix)
    (?:sha|md|aes|rsa|ecdsa|[her]s|ps|ed|utf|base|u?int|float|argon|pbkdf|oauth|ipv|https?|tls|ssl|ec
       |arm|amd|win|log|auth|route|es|iso|rfc|bip|chacha|poly|secp|python|py|sqlite|fido|gcm|crc|\b[xuifhvsp])
    -?(?:[1-6]|0|8|16|32|39|53|64|20|86|128|192|224|256|384|509|512|1305|2048|4096|8601|3339|25519)(?!\d)
  | v\d\b | [a-z]2[a-z]\b | i18n | a11y | k[38]s | 2fa | e2e
"""
_NO_PASSWORD = r"[-/.~+]|\d+[a-zA-Z][a-z]*$|.*(?:\s|\w\(|\||\*\*|://|\.[a-z]{2,4}\b|%[\dA-Fa-f]{2}.*%)"
"""An option, a path, `30ms`, code, Markdown, an address."""
_DESCRIBING = """
    too not no non only read write short long weak strong invalid wrong bad missing unknown unexpected same cross per
    from mismatch error failure reset plain plaintext default auto random manual prompt stdin interactive external
    internal always never deny allow ignore skip strict bearer basic bcrypt scrypt
"""
_SIGNS = frozenset("!@#$%^&*")


def is_stand_in(value: str) -> bool:
    """A reference to a secret, a placeholder for one, or a word that only says what belongs there."""
    return bool(pattern(_STAND_IN, verbose=True).match(value[:200]))


def is_mixed(value: str) -> bool:
    """Letters with digits, as in `hunter2`."""
    return " " not in value and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def is_name(value: str) -> bool:
    """Words, as people name things: `my-app-tls`, `prod/db_v2`, `UNEXPECTED_EOF`, `npmrc`."""
    word = r"(?:[a-z]{1,20}\d?|\d{1,4})"
    return (value.islower() or value.isupper()) and bool(pattern(rf"(?i){word}(?:[-_./:]{word})*$").match(value[:200]))


def describes(value: str) -> bool:
    """Words about a secret, in the place of one: `hashed`, `too-short`, `read-only`."""
    if not (value.islower() or value.isupper() or value.istitle()) or not pattern(
        r"[A-Za-z]+(?:[-_][A-Za-z]+)*$"
    ).match(value):
        return False
    words = value.lower().replace("_", "-").split("-")
    return not set(words).isdisjoint(_DESCRIBING.split()) or (
        len(words[-1]) > 5 and words[-1].endswith(("ed", "ible", "able"))
    )


def is_hash(value: str) -> bool:
    """Hexadecimal, so as likely a commit, a digest or a UUID as a key."""
    return bool(pattern(r"(?:0x)?[0-9a-fA-F-]{7,}$").match(value))


def is_random(value: str) -> bool:
    """Long, in both cases, and without words."""
    if len(value) < 20 or not pattern(r"[\w+/-]+=*$").match(value):
        return False
    share = sum(map(str.isupper, value)) / len(value), sum(map(str.islower, value)) / len(value)
    in_words = sum(map(len, pattern(r"(?=.{0,2}[aeiouAEIOU])[A-Za-z][a-z]{3,}|[A-Z]{5,}[_-]").findall(value)))
    return min(share) > 0.12 and in_words < 0.5 * len(value) and not is_hash(value)


def may_be_password(value: str) -> bool:
    """As `hunter22` does, and `SHA256-hashed`, `argon2id`, `v1.2.3`, `30ms` and `ABC-123` do not."""
    if not 6 <= len(value) <= 64 or pattern(_NO_PASSWORD).match(value):
        return False
    if not _SIGNS.isdisjoint(value[1:-1]) and any(map(str.isalpha, value)):
        return True
    return is_mixed(pattern(_TECHNICAL).sub("", value)) and not pattern(
        r"[A-Z]+-?\d+$|\d+[-.:]\d|[a-z]+[-_][a-z\d_-]+$"
    ).match(value)


def is_password(value: str) -> bool:
    """Like little but a password, wherever it stands: `Summer2026!`, `Tr0ub4dor`, `k9Xw2mQp`."""
    if len(value) < 8 or value.islower() or value.isupper() or not (is_mixed(value) and may_be_password(value)):
        return False
    if not _SIGNS.isdisjoint(value):
        return not pattern(r"[#@$&*]?[\w-]+[@#]v?\d+$|[#@$&*][\w-]+$").match(value)  # Newtonsoft@13, $Item12
    words = len(pattern(r"(?:^[a-z]|[A-Z])[a-z]{2}").findall(value))  # Error404Handler has two
    return (
        value.isalnum()
        and (words < 2 or (value[-3:].isdigit() and words == 2 and value[0].isupper()))
        and not is_hash(value)
        and bool(pattern(r"\d\d|\d[a-zA-Z]").search(value))
    )
