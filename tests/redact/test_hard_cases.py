"""Secrets that only their setting gives away, and harmless text that looks like one. § stands for the secret."""

import base64
import hashlib

import pytest

from hardwon.redact import redact
from hardwon.redact.conversation import Secrets

HEX = hashlib.sha256(b"hard").hexdigest()
RANDOM = base64.b64encode(hashlib.sha512(b"hard").digest(), b"k7").decode().rstrip("=")
STRONG, WEAK = "Walnut57grove", "hunter22"

ANY_PASSWORD = [
    "echo § | docker login -u ci --password-stdin example.org",
    "printf '%s' '§' | gh auth login --with-token",
    "echo '§' | sudo -k -S true",
    "echo root:§ | sudo chpasswd",
    "sudo -S reboot <<< '§'",
    "echo § > ~/.vault_pass",
    "echo -n '§' | base64",
    "ldapsearch -x -D cn=admin -w § -b dc=x",
    "mosquitto_pub -u me -P § -t a",
    "mongodump --host db -u me -p §",
    "7z a -p§ out.7z src",
    "unzip -P § a.zip",
    "keytool -list -storepass § -keystore a.jks",
    "htpasswd -bc .htpasswd me §",
    "openssl passwd -6 §",
    "ssh-keygen -t ed25519 -N '§' -f k",
    "smbclient //nas/a -U me%§",
    "nmcli dev wifi connect home password §",
    "wpa_passphrase home §",
    "rabbitmqctl add_user app §",
    "net user me § /add",
    "mc alias set s3 http://nas:9000 me §",
    'ConvertTo-SecureString "§" -AsPlainText -Force',
    "security add-generic-password -a me -s db -w §",
    "kubectl create secret generic db --from-literal=dsn=§",
    "vault kv put secret/db value=§",
    "aws ssm put-parameter --name /db --value § --type SecureString",
    "az keyvault secret set --name db --value '§'",
    "gh secret set DB -b §",
    "pulumi config set --secret db §",
    "git config smtp.password §",
    "jdbc:oracle:thin:app/§@db:1521",
    "db:5432:*:app:§",
    "enable secret 0 §",
    'os.getenv("DB_PASSWORD", "§")',
    "os.environ.get('DB_PASSWORD') or '§'",
    "process.env.DB_PASSWORD ?? '§'",
    "{{ db_password | default('§') }}",
    "define('DB_PASSWORD', '§');",
    'ds.setPassword("§");',
    'if password == "§":',
    'const PASSWORD: &str = "§";',
    "DB_PASSWORD ?= §",
    "${DB_PASSWORD:-§}",
    'variable "db_password" {\n  type    = string\n  default = "§"\n}',
    '{"ParameterKey": "DBPassword", "ParameterValue": "§"}',
    "<key>Password</key>\n  <string>§</string>",
    '<add key="SmtpPassword" value="§" />',
    "+  - name: DB_PASSWORD\n+    value: '§'",
    "password: |\n  §\nuser: app",
    "| password | § |",
    "user,password,role\nann,§,admin",
    "USER    PASSWORD\nann     §",
    "masterauth §",
    "kind: Secret\ndata:\n  dsn: §\ntype: Opaque",
    "it is admin / §, on port 3000",
    "log in with credentials ci:§",
    "the wifi pw is §",
    "Mein Passwort ist §",
]
STRONG_PASSWORD = [
    "-        value: §",
    "try § for the router",
    "§ is the root password",
    "user: ann\n§",
    "密码是§",
    "пароль от базы §",
    "requests.get(url, auth=('ann', '§'))",
    'DriverManager.getConnection(url, "app", "§")',
    "INSERT INTO users (name, password) VALUES ('ann', '§');",
    "anytool -u ann -p §",
    'send "§\\r"',
]
KEYS = ["use § for staging", "X-Custom: §", "client = Client('§')", "https://corp.example.org/hooks/§", "SIGNING=§"]
PRINTED = [
    ("echo $DB_PASSWORD", "§"),
    ('echo "${API_TOKEN}"', "§"),
    ("printenv PGPASSWORD", "§"),
    ("pass show work/db", "§\nlogin: ann"),
    ("op read op://work/db/password", "§"),
    ("vault kv get -field=dsn secret/db", "§"),
    ("vault kv get secret/db", "Key    Value\n---    -----\ndsn    §\nuser   app2"),
    ("terraform output -raw db_password", "§"),
    ("terraform output", 'admin = "§"\nhost = "db1"'),
    ("kubectl get secret db -o jsonpath='{.data.x}' | base64 -d", "§"),
    ("aws secretsmanager get-secret-value --secret-id db --output text", "§"),
    ("sops -d values.yaml", "db:\n  dsn: §"),
    ("jq -r .password config.json", "§"),
    ("cat .vault_pass", "§"),
]
HARMLESS = [
    "docker build --secret id=npmrc,src=.npmrc .",
    "docker service create --secret db_password app",
    "existingSecret: postgres-creds",
    "imagePullSecret: regcred",
    "secret: shop-tls-2024",
    "secrets: inherit",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
    "aws secretsmanager get-secret-value --secret-id prod/db",
    "gh secret set DEPLOY_TOKEN < token.txt",
    "echo $PASSWORD | docker login --password-stdin",
    "echo y | sudo apt-get install make",
    "id-token: write",
    "persist-credentials: false",
    "fetch(url, {credentials: 'include'})",
    "password_encryption = scram-sha-256",
    "The password is bcrypt-hashed with argon2id as a fallback.",
    "The password is base64-encoded, and the token is HS256-signed.",
    "the password is incorrect",
    "the password is mandatory.",
    f"the token fix is in commit {HEX[:40]}",
    "Error: invalid password: expected-digit",
    "password: encrypted",
    "CI_TOKEN=write-only",
    "never pass --password on the command line",
    "Unexpected token: T_STRING_42",
    "go test # PASS=120 FAIL=3",
    "ann ALL=(ALL) NOPASSWD: ALL",
    "proxy_pass http://app2:8000;",
    "passwd: password updated successfully",
    "Enter password:\nERROR 1045 (28000): Access denied",
    "mkdir -p build2024 && ssh -p 2222 root@web1",
    "ldapsearch -x -s sub -b dc=x",
    "docker login -p 8080:80",
    'os.getenv("DB_PASSWORD", "")',
    "label('password', 'Your password')",
    "the login form has user / password fields",
    "the login handler is in auth/login2.py:120",
    "class Error404Handler(AuthHandler):",
    "see commit 3fa9c2d1 for the token refresh",
    f"tool use toolu_01{RANDOM[:22]} failed",
    f"request id: {RANDOM[:32]}",
    f"PublicKey = {RANDOM[:43]}=",
    f"golang.org/x/net v0.1.0 h1:{RANDOM[:43]}=",
    f"https://docs.example.org/d/{RANDOM[:44]}/edit",
    "AWS_ACCESS_KEY_ID=AKIA" + "IOSFODNN7EXAMPLE",
    "tokenizer: cl100k_base",
    "salt_rounds: 12",
    "private_key: ./keys/deploy.pem",
]


def assert_goes(template, secret, redacted):
    before, _, after = template.partition("§")
    assert secret not in redacted
    assert redacted.startswith(before) and redacted.endswith(after)


@pytest.mark.parametrize(
    ("template", "secret"),
    [(template, secret) for template in ANY_PASSWORD for secret in (STRONG, WEAK)]
    + [(template, secret) for template in STRONG_PASSWORD for secret in (STRONG, "Tr0ub4dor!3")]
    + [(template, RANDOM[:36]) for template in KEYS]
    + [
        ("DB_PASSWORD=§", "a9<b\\c'd"),
        ("  password: §", "OpenSesameStreet"),
        ("passphrase: §", "correct horse battery staple"),
        ("the login is admin / §", "swordfish"),
        ("the password is §", "swordfish"),
        ("use this token for staging: §", HEX[:32]),
        ("ok, it's §, go ahead", STRONG),
        ("curl -u § https://example.org", HEX[:32] + ":"),
        ("WP_SALT=§", HEX),
        ("this key is §", HEX[:32]),
        ("ann:§:19000:0", "$6$rounds=5000$" + RANDOM),
    ],
)
def test_the_secret_goes_and_the_words_around_it_stay(template, secret):
    assert_goes(template, secret, redact(template.replace("§", secret)))


@pytest.mark.parametrize("text", HARMLESS)
def test_a_look_alike_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(("command", "output"), PRINTED)
@pytest.mark.parametrize("secret", [STRONG, WEAK, HEX[:32]])
def test_a_command_is_judged_with_its_output(command, output, secret):
    typed, shown = Secrets().call("command", command, "", output.replace("§", secret))
    assert typed == command
    assert_goes(output, secret, shown)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git commit -qm 'rotate the token' && git rev-parse HEAD", HEX[:40]),
        ("echo $PWD", "/home/dev/shop"),
        ("echo $TOKEN | wc -c", "41"),
        ("terraform output -raw bucket", "shop-assets-2024"),
        ("kubectl get secret -o name", "secret/db-creds"),
        ("vault kv get secret/db", "Error: permission denied"),
    ],
)
def test_other_output_stays(command, output):
    assert Secrets().call("command", command, "", output) == (command, output)


def test_a_secret_that_was_seen_once_goes_wherever_it_shows_again():
    secrets = Secrets()
    secrets.call("read", "", "/srv/shop/.env", f"     1→DSN={STRONG}\n     2→HOST=db1.internal")
    assert (
        secrets.message(f"{STRONG} works on db1.internal", by_person=False)
        == "[REDACTED:password] works on db1.internal"
    )


def test_a_value_that_is_pasted_alone_goes():
    assert Secrets().message(STRONG, by_person=True) == "[REDACTED:secret]"
    assert Secrets().message(HEX[:40], by_person=True) == HEX[:40]
