import base64
import hashlib
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.redact import redact, redact_all, secret_kinds

HEX = hashlib.sha256(b"made up").hexdigest()
RANDOM = base64.b64encode(hashlib.sha512(b"made up").digest(), b"aZ").decode().rstrip("=")
BODY = [base64.b64encode(hashlib.sha384(bytes([n])).digest()).decode() for n in range(4)]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))

KEYS = [
    ("aws-key", "AK" + "IA" + "ZYXWVUTSRQ765432"),
    ("github-token", "gh" + "p_" + HEX[:36]),
    ("github-token", "github" + "_pat_" + RANDOM[:22] + "_" + RANDOM[22:]),
    ("gitlab-token", "gl" + "pat-" + RANDOM[:20]),
    ("anthropic-key", "sk-" + "ant-api03-" + RANDOM),
    ("openai-key", "sk-" + "proj-" + RANDOM),
    ("stripe-key", "sk_" + "live_" + RANDOM[:24]),
    ("slack-token", "xox" + "b-1234567890-" + RANDOM[:24]),
    ("google-key", "AI" + "za" + RANDOM[:35]),
    ("google-key", "ya" + "29." + RANDOM),
    ("huggingface-token", "hf" + "_" + RANDOM[:34]),
    ("registry-token", "npm" + "_" + RANDOM[:36]),
    ("registry-token", "pypi" + "-Ag" + RANDOM),
    ("vault-token", "hv" + "s." + RANDOM[:24]),
    ("private-key", base64.b64encode(f"{BEGIN}\n{BODY[0]}".encode()).decode()),
    ("jwt", "ey" + f"J{RANDOM[:17]}.eyJ{RANDOM[20:50]}.{RANDOM[40:]}"),
    ("api-key", "sk" + "-" + RANDOM[:48]),
    ("api-key", "S" + f"G.{RANDOM[:22]}.{RANDOM[:43]}"),
    ("api-key", "da" + "pi" + HEX[:32]),
    ("api-key", "123456789:" + "AA" + RANDOM[:33]),
]

PASSWORDS = [
    "postgres://app:§@db/shop",
    "redis://:§@cache:6379",
    "smtp://me@example.org:§@mail.example.org",
    "app:§@tcp(db:3306)/shop",
    "export DB_PASSWORD=§ && make",
    "PGPASSWORD='§' psql",
    "MYSQL_PWD=§ mysql",
    "DB_PASS=§",
    "  password: §\n  user: app",
    "ansible_become_pass: §",
    "spring.datasource.password=§",
    "password = §",
    '{"password": "§", "user": "app"}',
    '{\\"password\\":\\"§\\"}',
    "connect(user='app', password='§')",
    'password: str = "§"',
    'os.environ["DB_PASSWORD"] = "§"',
    "'password' => '§',",
    "tool --password § --verbose",
    "tool --db-password=§",
    "java -Dtrust.password=§ -jar app.jar",
    "curl -sS -u admin:§ https://example.org",
    "curl https://example.org \\\n  --user 'admin:§'",
    "mysql -h db -P3306 -uroot -p§ shop",
    "redis-cli -h cache -a § ping",
    "docker login -u ci -p § example.org",
    "sshpass -p '§' ssh host",
    "openssl pkcs12 -passin pass:§ -in a.p12",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver=x;Uid=sa;Pwd=§;",
    "https://example.org/login?user=me&password=§&next=home",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app WITH PASSWORD '§';",
    "machine example.org login me password §",
    "<password>§</password>",
    "- name: DB_PASSWORD\n  value: §",
    "the password is `§`, keep it safe",
    "**Password:** §",
    "client_secret: §",
]

TOKENS = [
    "curl -H 'Authorization: Bearer §' localhost/up",
    "Authorization: Basic §",
    '{"Authorization": "token §"}',
    "X-Api-Key: §",
    "PRIVATE-TOKEN: §",
    "Cookie: session=§",
    "Set-Cookie: sid=§; Path=/; HttpOnly",
    "https://§@example.org/shop.git",
    "https://example.org/a?access_token=§&page=2",
    "https://example.org/a?key=§",
    "https://example.org/a?X-Amz-Signature=§",
    "https://hooks.slack.com/services/§",
    "aws_secret_access_key = §",
    "aws configure set aws_secret_access_key §",
    "STRIPE_KEY=§",
    "SECRET_KEY_BASE=§",
    "AccountName=shop;AccountKey=§;EndpointSuffix=example.org",
    "//example.org/:_authToken=§",
    'const apiKey = "§";',
    "kubeadm join --token § host",
    "my API key is §, use it",
    "use the token § for now",
    "İstanbul 東京 api_key=§ です",
]

HARMLESS = [
    f"commit {HEX[:40]}",
    f"image@sha256:{HEX}",
    f"cache_key: {HEX}",
    f"key: {HEX}",
    f"GPG_KEY={HEX[:40]}",
    f'"integrity": "sha512-{RANDOM}=="',
    f"ssh-ed25519 {RANDOM} me@host",
    "session 3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c47 ended",
    "token = lexer.next()",
    "token = tokens[i+1]",
    "max_tokens: 4096",
    "MAX_TOKEN=100000000",
    'token: "identifier"',
    "password = args.password",
    "password = getpass()",
    "password = os.environ['DB_PASSWORD']",
    "connect(password=password, token=access_token2)",
    "password: string;",
    "password: Optional[str] = None",
    "password: SecretStr",
    "apiKey: process.env.API_KEY,",
    "if password == other:",
    "DB_PASSWORD=$DB_PASSWORD",
    "TOKEN=${GITHUB_TOKEN:-none}",
    "TOKEN=$(cat token.txt)",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'password: "{{ vault_db_password }}"',
    "password: !vault |",
    "PASSWORD_FILE=/run/secrets/db",
    "API_KEY=your-api-key-here",
    "API_KEY=<key>",
    "GH_TOKEN=ghp_xxxxxxxxxxxx",
    'password: ""',
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer token",
    "postgres://app:${PASSWORD}@db/shop",
    "postgres://user:password@host/db",
    "http://localhost:8080/users/@me",
    "ssh://git@example.org:22/shop.git",
    "docker login --password-stdin example.org",
    "mysql -u root -p shop",
    "docker run --name mysql -p3306:3306 mysql",
    "PWD=/home/dev/shop",
    "export S3_SECRET=[secure]",
    "arn:aws:secretsmanager:eu-west-1:1:secret:shop-db1",
    "this.token=null,this.retries=3",
    "PASS test/cart2.js",
    "--- PASS: TestHandshakeV2 (0.22s)",
    "**All three checks pass:** `lint`, `test`",
    "Pass `GIT_PROTOCOL=version=2` for v2 calls.",
    "The password is wrong, and the token is expired.",
    "Error: invalid password: authentication failed",
    'FATAL: password authentication failed for user "app"',
    "KeyError: 'user_id2'",
    "SyntaxError: Unexpected token: punc",
    'secret "db-credentials" not found',
    "secretName: tls-cert-2024",
    "task-management-with-long-name-here",
    "sk-learn-is-not-the-name-of-that-package",
    f'if line.startswith("{BEGIN}"): return True',
]


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
@pytest.mark.parametrize("around", ["deploy with §, never by hand", 'KEY="§"', "log\\n§\\n", "a%3D§&b", "鍵は§です"])
def test_a_provider_key_is_known_by_its_shape(kind, key, around):
    assert redact(around.replace("§", key)) == around.replace("§", f"[REDACTED:{kind}]")


def assert_only_the_secret_goes(template, secret):
    text = template.replace("§", secret)
    [kind] = secret_kinds(text)
    assert redact(text) == template.replace("§", f"[REDACTED:{kind}]")
    assert secret_kinds(redact(text)) == []


@pytest.mark.parametrize("template", PASSWORDS)
def test_a_password_goes_and_the_words_around_it_stay(template):
    for password in ("hunter2", "swordfish", "Tr0ub4dor!3", "p@ss/w0rd", HEX[:24], RANDOM[:16]):
        assert_only_the_secret_goes(template, password)


@pytest.mark.parametrize("template", TOKENS)
def test_a_token_goes_and_the_words_around_it_stay(template):
    for token in (HEX[:40], RANDOM[:40]):
        assert_only_the_secret_goes(template, token)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("The password for the staging database is §.", "hunter22"),
        ("I changed the admin password to § yesterday", "Summer2026!"),
        ("log in with password § please", "hunter22"),
        ('passphrase = "§"', "correct horse battery staple"),
        ('DB_PASSWORD="§"', "two words"),
        ('{"password": "§"}', "correct horse battery staple"),
        ("password: §", "super-secret-pw"),
        ("password: §", "Winter_2026"),
        ("DB_PASSWORD=§", "$uper$ecret9"),
        ("PASSWORD_PROD=§", "hunter22"),
        ('{"auths": {"hub": {"auth": "§"}}}', RANDOM[:28]),
        ("API_TOKEN=§", "3f2b8c1e-7a4d-4e9b-b1c6-5d8e2f0a9c47"),
        ('"session_token": "§" next', RANDOM * 20),
    ],
)
def test_unusual_secrets(template, secret):
    assert_only_the_secret_goes(template, secret)


@pytest.mark.parametrize("text", HARMLESS)
def test_what_is_no_secret_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "joint", ["\n", "\r\n", "\\n", " ", "\n+", "\n    12→", "\ndeploy/keys/prod.pem:7:", '\\n" +\n  "']
)
@pytest.mark.parametrize("lines", [[BEGIN, *BODY, "AbC=", END], [BEGIN, *BODY], [*BODY, "AbC=", END]])
def test_a_private_key_goes_even_when_one_end_is_cut_off(lines, joint):
    assert redact(f"here: {joint.join(lines)}\nand then {HEX}") == f"here: [REDACTED:private-key]\nand then {HEX}"


def test_a_certificate_stays():
    certificate = "\n".join(["-----BEGIN CERTIFICATE-----", *BODY, "-----END CERTIFICATE-----"])
    key = "\n".join([BEGIN, *BODY, END])
    assert redact(f"{certificate}\n{key}\n{certificate}") == f"{certificate}\n[REDACTED:private-key]\n{certificate}"


def test_nested_values_are_redacted_and_keys_count_as_names():
    value = {"db": {"password": "swordfish", "port": 5432}, "steps": [("TOKEN=" + HEX, None)], "key": "name"}
    assert redact_all(value) == {
        "db": {"password": "[REDACTED:password]", "port": 5432},
        "steps": [("TOKEN=[REDACTED:token]", None)],
        "key": "name",
    }


PIECES = [*" \n=:@/\"'\\;&-.$[]", "://", "password", "token", "api key", " is ", "Bearer ", "cookie: ", "curl -u "]
PIECES += ["echo ", " | sudo -S", "admin / ", "mysql -p", " | ", "value: ", "Walnut57grove", " || ", "secret", "  "]
PIECES += ["hunter2", HEX, RANDOM, BEGIN, END, "[REDACTED:token]", "\ud83d", "İ", *(key for _, key in KEYS[:3])]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert secret_kinds(once) == []
    assert redact(once) == once


@pytest.mark.parametrize("piece", ["a", "eyJ-", "password=", 'token:"', "://a:", "curl ", "key ", BEGIN, "cookie:a=b;"])
def test_a_secret_is_still_found_after_a_flood(piece):
    """With quadratic time in any rule, this would not end."""
    assert HEX not in redact(piece * (100_000 // len(piece)) + f"\n\nAPI_TOKEN={HEX}")


def test_the_hook_pays_for_no_other_library():
    code = "import re, sys; before = set(sys.modules); import hardwon.redact; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert not {"typing", "msgspec"} & set(loaded.split())
