"""Places where a secret stands: in addresses and headers, and among the arguments of well-known programs."""

from collections.abc import Callable, Iterator

from hardwon.redact.scan import Scan, Span, pattern, unquoted
from hardwon.redact.values import is_mixed, is_name, is_stand_in, may_be_password

_WORD = r"""(?P<value>"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"'`;|&<>\\-][^\s"'`;|&<>\\]{0,500})"""
_ARGUMENT = r"""(?: +(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s;|&]{1,200}+))"""
_OPTIONS = r"(?: {1,20}+(?:\\\n|[^\s;|&]{1,300}+)){0,30}?"
_LAST = r"(?= *(?:$|[\n;|&>`]))"
_QUOTE = r"""\\?["']?"""
_COOKIE = r"""[^\s;"'\\`]"""
_TOLD = r"""[`"'*]{0,2}(?P<value>[^\s`"'/:]{4,64}?)[`"'*]{0,2}(?=[.,;)]?(?:\s|$))"""
_MARKS = r"""[`"'*]{0,2}"""
_LOGIN = rf"(?:log ?in|sign ?in|creds|credentials)\b[^\n/]{{0,40}}? {_MARKS}"
_READS_ONE = (
    r"(?:sudo[^|;&\n]{0,30} -\w{0,3}S|[^|;&\n]{0,200}(?:password-stdin|with-token|passphrase-fd|token-stdin|passwd\b"
    r"|cryptsetup|kinit|\blogin\b|secrets? (?:create|set|put|versions add)|env add|encrypt_string|kubeseal"
    r"|pass insert))"
)
_MYSQL = "mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb"
_MONGO = "mongo mongosh mongodump mongorestore mongoexport mongoimport"

Rule = tuple[str, str, str, Callable[[str], object]]
"""The kind, the terms of which the text must hold one, the pattern, and a test for its `value`."""


def _option(programs: str, flag: str, kind: str = "password", test: Callable[[str], object] = bool) -> Rule:
    return kind, programs, rf"(?:{programs.replace(' ', '|')})[\w.-]{{0,12}}+{_OPTIONS} {{1,20}}+{flag}{_WORD}", test


def _is_no_name(value: str) -> bool:
    return (
        not (is_name(value) and not value.isalnum())
        and not value.isdigit()
        and (is_mixed(value) or not value.islower())
    )


def _is_told(value: str) -> bool:
    return may_be_password(value) and (value.isalnum() or not is_name(value))


# Matched in lower case, where the text holds the second field.
_ADDRESSES: tuple[Rule, ...] = (
    # postgres://app:SECRET@db/shop, also with an @ or a / in the password
    (
        "password",
        "://",
        r"""://[^\s:/"'<>\[]{0,100}+:(?!\d{1,5}[/?])(?P<value>[^\s"'<>]{1,200}?)@"""
        r"""(?!(?:[\w-]{1,50}+/(?!@))?[^\s/@"'<>]{0,100}+@)[\w\[$%{/]""",
        bool,
    ),
    # https://SECRET@github.com/shop
    ("token", "://", r"://(?=[a-z_-]{0,100}+\d)(?P<value>[\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@", bool),
    # https://hooks.slack.com/services/SECRET, https://mainnet.infura.io/v3/SECRET
    (
        "webhook",
        "://",
        r"://(?:hooks\.(?:slack|zapier)\.com/\w+|hc-ping\.com|[\w.:-]{1,100}+/(?:api/)?(?:webhook(?:s|b2)?|hooks|push)"
        r"|[\w.-]{0,60}(?:infura\.io|alchemy\.com)/v\d|maker\.ifttt\.com/[\w/]{1,80}/key)/(?P<value>[\w/@-]{16,300})",
        lambda value: is_mixed(value) and not is_name(value),
    ),
    # ?X-Amz-Signature=SECRET, &sig=SECRET, ?code=SECRET
    (
        "token",
        "://",
        r"[?&](?:sig|[\w-]{0,10}signature|code|appid|session(?:id)?)=(?P<value>[\w%+/=.-]{20,})",
        is_mixed,
    ),
    # app:SECRET@tcp(db:3306)/shop
    ("password", "@tcp(", r""":(?P<value>[^\s:"']{1,200}?)@tcp\(""", bool),
    # admin / SECRET; after a word about logging in, even a plain word
    ("password", " / ", rf"(?:admin|root){_MARKS} / {_TOLD}", _is_told),
    ("password", " / ", rf"{_LOGIN}(?:admin|root){_MARKS} / {_TOLD}", bool),
    # Authorization: Basic SECRET
    (
        "token",
        "authorization",
        rf"authorization{_QUOTE}\]?[ \t]{{0,3}}[:=,][ \t]{{0,3}}{_QUOTE}"
        r"(?:(?:basic|bearer|token|bot|apikey|ssws|negotiate|ntlm|splunk|key) {1,3}(?=[a-z_-]{0,15}+[\d=+]|[\w-]{16})"
        r"|(?=[a-z]{0,100}+\d))(?P<value>[\w+/=.~:-]{6,})",
        lambda value: not value.startswith("AWS4-"),
    ),
)
# Matched as written.
_PLACES: tuple[Rule, ...] = (
    ("token", "bearer", r"(?i)bearer (?P<value>[\w+/=.~-]{12,})", lambda v: is_mixed(v) and not is_name(v)),
    # Cookie: session=SECRET; csrf=SECRET
    (
        "cookie",
        "cookie",
        rf"(?i)cookie{_QUOTE}(?::[ \t]?|(?<=-cookie)[ =]){_QUOTE}[\w.-]{{1,100}}+="
        rf"(?P<value>{_COOKIE}+(?:; ?(?!path|domain|expires|max-age|samesite)[\w.-]{{1,100}}+={_COOKIE}*)*)",
        lambda value: len(value) > 7,
    ),
    (
        "cookie",
        "cookie curl",
        rf"(?:COOKIE[=:] ?{_QUOTE}| -b {_QUOTE}[\w.-]+=)(?P<value>{_COOKIE}{{12,}})",
        _is_no_name,
    ),
    ("cookie", "sessionid jsessionid phpsessid", r"(?i)sess(?:ion)?id=(?P<value>\w{20,})", is_mixed),
    _option(
        "curl xh lftp etcdctl",
        r"""(?:-[a-zA-Z]{0,3}[ua] ?|--(?:proxy-user|user|auth)[ =])["']?[^\s:,"'/]{0,100}[:,]""",
    ),
    _option("curl", r"(?:-u|--user) (?=\w{20,}:(?:x|X)?\s)", "token"),  # the key as the user, and no password
    _option(_MYSQL, r"-p(?!\d+:|roject|ath|rint)"),  # -P would be the port, and `-p shop` a database
    _option("7z 7za rar unrar", "-p"),
    _option(
        f"{_MONGO} sshpass cqlsh login rabbitmqadmin useradd usermod cypher",
        r"-p ?(?!\d+(?::\d+)?(?:\s|$)|assword|rofile|ath)(?<=[ p])",
    ),
    _option("sqlcmd bcp osql isql tsql mosquitto ipmitool zip unzip", "-P ?"),
    _option(
        "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd slappasswd",
        "-(?:w|(?<=-)s(?! (?:sub|base|one)\\b)) ",
    ),
    _option("security", "-w "),  # macOS's keychain
    _option("redis valkey keydb", "(?:-a|AUTH(?: default)?) "),
    _option("keygen", "-[NP] "),
    _option("openssl", r"(?:-k |-hmac |-pass(?:in|out|word)? pass:|passwd(?: -salt \S+| -\w+)* )"),
    _option("smbclient rpcclient net", r"""(?:-U ?|--user[ =])["']?[^\s%]{1,100}%"""),
    _option("xfreerdp", "/p:"),
    _option("snmpwalk snmpget", "-[cAX] ", test=lambda value: value != "public"),
    _option("gh", r"secret set(?: [^\s;|&]+){1,5}? (?:--body|-b)[ =]", "secret"),
    _option(
        "aws az",
        r"(?:--secret-string|(?:put-parameter|secret set)(?: [^\s;|&]+){0,8}? --value)[ =]",
        "secret",
        _is_no_name,
    ),
    _option("vault", r"(?:login|operator unseal) (?![\w-]+=)", "token", is_mixed),
    _option("vault", r"encrypt_string(?: --(?:name|vault-id|vault-password-file) \S+| --\S+)* ", "secret"),
    _option("rabbitmqctl", r"(?:add_user|change_password|authenticate_user) \S+ "),
    _option("nmcli", r"(?:password|\S+\.psk) (?!con)"),
    _option("pulumi", r"config set (?=[^\n;|&]{0,300}--secret)(?:--\S+ )*[\w:.]+ ", "secret"),
    _option("sqlplus expdp impdp rman", r"\w+/", test=_is_no_name),
    ("password", "thin", r"thin:\w+/(?P<value>[^\s@]{1,100})@", bool),  # JDBC for Oracle
    ("password", "htpasswd", rf"htpasswd(?= -\w*b| -\w+ -\w*b){_ARGUMENT}{{2,6}}? +{_WORD}{_LAST}", bool),
    (
        "password",
        "passphrase net mc",
        rf"(?:wpa_passphrase|net user|mc alias set \S+ \S+){_ARGUMENT} (?!/){_WORD}",
        bool,
    ),
    ("password", "securestring", rf"(?i)ConvertTo-SecureString (?:-String |-AsPlainText |-Force )*{_WORD}", bool),
    # kubectl create secret generic db --from-literal=a=SECRET, vault kv put secret/db a=SECRET
    (
        "secret",
        "literal",
        rf"""--from-literal[= ]["']?(?!\S*(?i:user|name|host|url|level|env)\w*=)[\w.-]+={_WORD}""",
        _is_no_name,
    ),
    ("secret", "kv secrets", rf"(?:kv put|secrets set){_OPTIONS} (?!user|host|url)\w+={_WORD}", _is_no_name),
    # echo SECRET | sudo -S make, echo app:SECRET | chpasswd, docker login --password-stdin <<< SECRET
    (
        "password",
        "echo printf",
        rf"""(?:echo|printf)(?: -\w+| ["']?%s(?:\\n)?["']?)* (?:["']?\w+:(?=[^|]{{1,200}}\| ?(?:sudo )?chpasswd))?"""
        rf"""{_WORD}["']? ?(?:\| ?{_READS_ONE}"""
        r"""|>>? ?\S{0,100}(?:pass(?:word|wd)?|secret|token|key)(?:\.txt)?(?![\w./-]))""",
        lambda value: value not in ("y", "n") and not pattern(r"[A-Z_]+=|.* .* ").match(value),
    ),
    (
        "password",
        "sudo stdin token passwd chpasswd",
        rf"(?:sudo -S|-stdin|with-token|passwd)[^\n<|;]{{0,200}}<<(?:< ?|\W{{0,2}}\w+\W?\n){_WORD}",
        bool,
    ),
    ("password", "base64", rf"""echo(?: -n)? {_WORD} ?\| ?base64(?! -[dD]| --d)""", may_be_password),
    # CREATE USER app IDENTIFIED BY 'SECRET', ALTER ROLE app WITH PASSWORD 'SECRET';
    ("password", "identified", rf"(?i)identified (?:with \w{{1,40}} )?by (?=['\"]|\S*\d){_WORD}", bool),
    (
        "password",
        "password",
        r"""(?i)password \\?'(?P<value>[^'\s\\]{1,200})\\?'(?:;|"|$| valid | login| create| super)""",
        bool,
    ),
    # .netrc, .pgpass, Cisco's configurations
    ("password", "machine", rf"machine \S{{1,100}}+\s{{1,9}}login \S{{1,100}}+\s{{1,9}}password {_WORD}", bool),
    (
        "password",
        "5432 5433 6432 pgpass",
        r"""(?<![\w:])[\w.*-]+:(?:\d{4}|\*):[\w*-]+:[\w*.-]+:(?P<value>[^\s"']+)""",
        bool,
    ),
    (
        "password",
        "enable username snmp",
        r"(?:(?:enable|username \S+(?: privilege \d+)?) (?:secret|password)(?: \d)?"
        r"|snmp-server community) (?P<value>\S+)",
        may_be_password,
    ),
    # creds: ci:SECRET, the login is ci / SECRET
    ("password", "login signin creds credentials", rf"(?i){_LOGIN}[\w.@+-]+{_MARKS}(?: / |[:/]){_TOLD}", _is_told),
)
_LITERALS = tuple({literal for _, literal, _, _ in _ADDRESSES})
_BY_TERM: dict[bytes, list[int]] = {}
for _number, _rule in enumerate(_PLACES):
    for _term in _rule[1].split():
        _BY_TERM.setdefault(_term.encode(), []).append(_number)
_TERMS = frozenset(_BY_TERM)


def find(scan: Scan) -> Iterator[Span]:
    for literal in _LITERALS:
        if literal in scan.lower:
            for rule in _ADDRESSES:
                if rule[1] == literal:
                    yield from _found(rule, scan.lower, scan.text)
    if terms := _TERMS.intersection(scan.terms):
        for number in sorted({number for term in terms for number in _BY_TERM[term]}):
            yield from _found(_PLACES[number], scan.text, scan.text)


def _found(rule: Rule, view: str, text: str) -> Iterator[Span]:
    kind, _, source, test = rule
    for match in pattern(source).finditer(view):
        start, end = unquoted(text, *match.span("value"))
        if test(value := text[start:end]) and not is_stand_in(value):
            yield start, end, kind
