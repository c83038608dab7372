"""Places where only a secret can stand: in addresses, headers and the options of well-known programs."""

from collections.abc import Iterator

from hardwon.redact.scan import Scan, Span, is_stand_in, pattern

_WORD = r"""(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`;|&<>\\-][^\s"'`;|&<>\\]{0,200})"""
_OPTIONS = r"(?: {1,20}+(?:\\\n|[^\s;|&]{1,300}+)){0,30}?"
_QUOTE = r"""\\?["']?"""
_COOKIE = r"""[^\s;"'\\`]"""
# (kind, a literal, what follows it), matched in lower case.
_PLACES = (
    # postgres://app:SECRET@db/shop, also with an @ or a / in the password
    (
        "password",
        "://",
        r"""[^\s:/"'<>]{0,100}+:(?!\d{1,5}[/?])(?P<value>[^\s"'<>]{1,200}?)@"""
        r"""(?!(?:[\w-]{1,50}+/(?!@))?[^\s/@"'<>]{0,100}+@)[\w\[$%{/]""",
    ),
    # https://SECRET@github.com/shop
    ("token", "://", r"(?=[a-z_-]{0,100}+\d)(?P<value>[\w-]{20,200}+)(?::(?:x-oauth-basic)?)?@"),
    # https://hooks.slack.com/services/SECRET
    ("webhook", "://", r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{24,200})"),
    # Authorization: Basic SECRET
    (
        "token",
        "authorization",
        rf"{_QUOTE}\]?[ \t]{{0,3}}[:=,][ \t]{{0,3}}{_QUOTE}"
        r"(?:(?:basic|bearer|token|bot|apikey|ssws|negotiate|ntlm) {1,3}(?=[a-z_-]{0,15}+[\d=+]|[\w-]{16})"
        r"|(?=[a-z]{0,100}+\d))(?P<value>[\w+/=.~:-]{6,})",
    ),
    # Bearer SECRET
    ("token", "bearer ", r"(?=[a-z_.-]{0,100}+\d)(?P<value>[\w+/=.~-]{12,})"),
    # Cookie: session=SECRET; csrf=SECRET
    (
        "cookie",
        "cookie",
        rf"{_QUOTE}(?::[ \t]?|(?<=-cookie) |(?<=-cookie)=){_QUOTE}[\w.-]{{1,100}}+="
        rf"(?P<value>{_COOKIE}+(?:; ?(?!path|domain|expires|max-age|samesite)[\w.-]{{1,100}}+={_COOKIE}*)*)",
    ),
    # ?X-Amz-Signature=SECRET, &sig=SECRET
    ("token", "sig", r"(?:(?<=[?&]sig)|nature)=(?P<value>[\w%+/=-]{20,})"),
    # curl -u admin:SECRET
    (
        "password",
        "curl",
        rf"""{_OPTIONS} {{1,20}}+(?:-[a-z]{{0,3}}u ?|--(?:proxy-)?user[ =])["']?[^\s:"'/]{{0,100}}:{_WORD}""",
    ),
    # redis-cli -a SECRET
    ("password", "redis-cli", rf"{_OPTIONS} -a {_WORD}"),
    # docker login -u ci -p SECRET
    ("password", " login", rf"{_OPTIONS} -p {_WORD}"),
    # sshpass -p SECRET ssh host
    ("password", "sshpass", rf" -p ?{_WORD}"),
    # CREATE USER app IDENTIFIED BY 'SECRET'
    ("password", "identified ", r"(?:with \w{1,40} )?by (?P<value>'[^'\n]{1,200}')"),
    # ALTER ROLE app WITH PASSWORD 'SECRET';
    ("password", "password '", r"""(?P<value>[^'\s]{1,200})'(?:;|"| valid | login| create| super)"""),
    # openssl pkcs12 -passin pass:SECRET
    ("password", " pass:", rf"(?:(?<=passin pass:)|(?<=passout pass:)|(?<=-pass pass:)|(?<=word pass:)){_WORD}"),
    # machine example.org login me password SECRET
    ("password", "machine ", rf"\S{{1,100}}+\s{{1,9}}login \S{{1,100}}+\s{{1,9}}password {_WORD}"),
)
_MYSQL = rf"(?:-?dump|-?admin|import)?(?= ){_OPTIONS} -p(?!\d+:|roject|ath|rint){_WORD}"
# (a literal that must be there, the whole pattern), matched as written. They all find passwords.
_EXACT = (
    ("mysql", f"mysql{_MYSQL}"),  # mysql -uroot -pSECRET, where -P would be the port
    ("mariadb", f"mariadb{_MYSQL}"),
    ("@tcp(", r""":(?P<value>[^\s:"']{1,200}?)@tcp\("""),  # app:SECRET@tcp(db:3306)/shop
)
_LITERALS = {rule[-2] for rule in (*_PLACES, *_EXACT)}


def find(scan: Scan) -> Iterator[Span]:
    text, lower = scan.text, scan.lower
    present = {literal for literal in _LITERALS if literal in lower}
    if not present:
        return
    rules = [(kind, literal + rest, lower) for kind, literal, rest in _PLACES if literal in present]
    rules += [("password", source, text) for literal, source in _EXACT if literal in present]
    for kind, source, view in rules:
        for match in pattern(source).finditer(view):
            start, end = match.span("value")
            if text[start] in "\"'":
                start, end = start + 1, end - 1
            if not is_stand_in(text[start:end]):
                yield start, end, kind
