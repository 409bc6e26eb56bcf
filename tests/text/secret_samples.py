"""Generates credentials, harmless values, and the forms in which either is written."""

import base64
import string
from collections.abc import Callable
from random import Random
from uuid import UUID

Generator = Callable[[Random], str]
ALPHANUMERIC = string.ascii_letters + string.digits


def _drawn(alphabet: str, shortest: int, longest: int) -> Generator:
    return lambda random: "".join(random.choices(alphabet, k=random.randint(shortest, longest)))


def _one_of(values: str) -> Generator:
    return lambda random: random.choice(values.split())


_WORDS = (
    "summer hunter dog rex my the super secret secretkey monkey token pass admin quick fox blake tr0ub4dor"
)


def _chosen(random: Random, number: int | str) -> str:
    """Return a password as people make them up: words in some case, joined by a sign, and a number."""
    case = random.choice([str.lower, str.title, str.upper])
    words = [case(word) for word in random.sample(_WORDS.split(), random.randint(2, 4))]
    joint = random.choice(["", "", "_", "-", ".", "@"])
    # With a dollar sign, capitals are a variable.
    first = random.choice(["", "", "", "!", "@", "*", "%", "" if case is str.upper else "$"])
    return f"{first}{joint.join(words)}{random.choice(['', '_'])}{number}{random.choice(['', '', '!', '#'])}"


def words_alone(random: Random) -> str:
    """Return a password that may have no digit, so that only its place gives it away."""
    return _chosen(random, "")


KEYS: dict[str, Generator] = {
    "hex": _drawn("0123456789abcdef", 32, 64),
    "alphanumeric": _drawn(ALPHANUMERIC, 20, 48),
    "lower case": _drawn(string.ascii_lowercase + string.digits, 24, 40),
    "base32": _drawn(string.ascii_uppercase + "234567", 32, 52),
    "base64": lambda random: base64.b64encode(random.randbytes(random.randint(16, 64))).decode(),
    "base64url": _drawn(ALPHANUMERIC + "-_", 32, 64),
    "uuid": lambda random: str(UUID(int=random.getrandbits(128), version=4)),
}
PASSWORDS: dict[str, Generator] = KEYS | {
    "short": lambda random: _drawn(ALPHANUMERIC, 9, 14)(random) + random.choice(string.digits),
    "with signs": _drawn(ALPHANUMERIC + "!@#$%^&*()-_=+?/", 16, 32),
    "chosen": lambda random: _chosen(random, random.choice([7, 42, 123, 2019, 2024])),
}
HARMLESS: dict[str, Generator] = {
    "small number": lambda random: str(random.randint(0, 999)),
    "grouped number": lambda random: format(random.randint(1000, 10**9), random.choice(",_")),
    "amount": lambda random: (
        str(random.randint(1, 10 ** random.randint(1, 7)))
        + _one_of("s ms m h d KB MiB k % -bit -byte /day req/s rps min days .5h h30m -90d")(random)
    ),
    "version": lambda random: (
        random.choice(["", "v", "^", ">="])
        + ".".join(str(random.randint(0, 30)) for _ in range(random.randint(2, 3)))
        + random.choice(["", "-rc.1", "-beta2", "+build.5", "-alpine3.19"])
    ),
    "algorithm": _one_of(
        "secp256k1 secp384r1 prime256v1 P-256 Ed25519 X25519 Curve25519 brainpoolP256r1 BLS12-381 RS256"
        " HS512 A256GCM AES-256-GCM aes128-cbc XChaCha20-Poly1305 RSA-OAEP-256 RSA4096 SHA3-256 HMAC-SHA256"
        " PBKDF2WithHmacSHA256 argon2id bcrypt BLAKE2b ML-KEM-768 TLS_AES_128_GCM_SHA256 SCRAM-SHA-256"
        " ECDHE-RSA-AES128-GCM-SHA256 ecdsa-sha2-nistp256 OAuth2.0 X.509 ES256K PKCS8 base64url"
        " TLSv1.3 UUIDv7"
    ),
    "flag": _one_of("true false True FALSE yes no on off enabled disabled null None required optional auto"),
    "path": _one_of(
        "/run/secrets/db_password ./secrets/db.txt ~/.ssh/id_ed25519 config/keys/v2/signing.pem ../certs/tls"
        " /srv/app/shared/v2 /account/reset?step=2 vault:kv/data/app s3://acme-keys/2024/app"
    ),
    "placeholder": _one_of(
        "${DB_PASSWORD} $API_TOKEN $token ${S3_KEY_V2} {{vault_password}} <password> <your-api-key> %DB_PASS%"
        " YOUR_API_KEY your-token-here **** xxxxxxxx ... [secret] [REDACTED] {password}"
        " process.env.API_KEY settings.db_password"
    ),
}
# A setting for a password may hold any word, so these are safe only where a key or a sentence has them.
IDENTIFIERS = (
    "tenant_id checkout_v2_rollout order-service-v2 app.kubernetes.io/part-of getAccessToken X-Request-Id"
    " ADR-0012 PLAT-4821 color.primary.500 HttpOnlyCookieStore user:profile:v3 eu-west-2"
    " STRIPE_SECRET_KEY dbPassword SozlukAdmin/PanoAdmin/PasaportAdmin"
)

# In these, nothing but a password can stand.
SURE_FORMS = [
    "Staging uses postgres://app:@@@db.internal:5432/app",
    "smtp://noreply@acme.com:@@@smtp.acme.com:587",
    "Jobs use postgres://${DB_USER}:@@@${DB_HOST}/app.",
    "`redis://:@@@cache`",
    "mongodb+srv://app:@@@cluster0.example.net/db?appName=me@example.com",
    "app:@@@tcp(db:3306)/app",
    "Probe with curl -u admin:@@ https://api.acme.com",
    "curl -s --user 'me@acme.com:@@' https://api.acme.com",
    "mysql -u root -p@@ app",
    "tool --db-password=@@ --verbose",
    "DB_PASSWORD=@@",
    "Run with PGPASSWORD='@@' psql",
    "ENV ADMIN_PASS @@",
    "db:\n  password: @@\n  port: 5432",
    '{"user":"app","password":"@@","port":5432}',
    '[db]\npassword = "@@"',
    "spring.datasource.password=@@",
    "Server=db;User Id=app;Password=@@;Timeout=5",
    "jdbc:postgresql://db/app?user=app&password=@@&ssl=true",
    "<password>@@</password>",
    "env:\n  - name: DB_PASSWORD\n    value: @@\n  - name: PORT",
    '{"name": "DB_PASSWORD", "value": "@@"}',
    "CREATE USER app WITH PASSWORD '@@';",
    '<property name="db.password">@@</property>',
    'aws ssm put-parameter --name /prod/db/password --value "@@"',
    "smbclient //files/share -U 'svc%@@'",
    "JWT_SECRET=@@",
    "Server=db;Pwd=@@;",
    "client_secret: @@",
    "API_TOKEN=@@",
    "http POST api.acme.com -a admin:@@",
    "CREATE USER 'app'@'%' IDENTIFIED BY '@@';",
    "grant select on app.* to app identified by '@@'",
]
PASSWORD_FORMS = [
    *SURE_FORMS,
    "docker login -u ci -p @@ registry.acme.com",
    "redis-cli -h cache -a @@ ping",
    "Run it with --password @@ and wait.",
    "| Password | @@ |",
    "| User | Password | Host |\n|---|---|---|\n| app | `@@` | db |",
    "**Password:** @@",
    "The password for the staging database is @@.",
    "Log in as admin with password @@ for now.",
    "Use @@ as the admin password.",
    "requirepass @@",
]
KEY_FORMS = [
    "Always export AZURE_OPENAI_KEY=@@",
    "MAX_OUTPUT_TOKEN=@@",
    "SECRET_KEY_BASE: @@",
    "Deploy with --token @@",
    "cli --api-key=@@ run",
    'curl -H "X-Api-Key: @@" https://api.acme.com',
    "Authorization: Bearer @@",
    "Authorization: Token @@",
    "PRIVATE-TOKEN: @@",
    "Cookie: sessionid=@@; theme=dark",
    "https://api.acme.com/v1?access_token=@@&page=2",
    '{"apiKey": "@@"}',
    "auth_token = '@@'",
    "Endpoint=sb://bus/;SharedAccessKey=@@;EntityPath=jobs",
    "//registry.npmjs.org/:_authToken=@@",
    '- name: STRIPE_KEY\n  value: "@@"',
    '{"value": "@@", "name": "API_TOKEN"}',
    "- value: @@\n  name: STRIPE_KEY",
    '<add key="ApiToken" value="@@" />',
    "| `SENTRY_TOKEN` | @@ | Used by CI |",
    "| Service | API key |\n| :-- | :-- |\n| Maps | @@ |",
    "Use the API key @@ for staging",
    "The signing key is @@.",
    "Our deploy token for the EU cluster is now `@@`, until May.",
    "Set the webhook secret to @@.",
]


def filled(form: str, value: str) -> str:
    """Return a form with a value in its place."""
    return form.replace("@@", value, 1)
