import re
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from text.secret_samples import (
    HARMLESS,
    IDENTIFIERS,
    KEY_FORMS,
    KEYS,
    PASSWORD_FORMS,
    PASSWORDS,
    SURE_FORMS,
    filled,
    words_alone,
)

from decisis.text.secrets import mask, masked_lines

# Assembled here so that secret scanners leave this file alone.
RANDOM = "q7Zr" + "K2mX9vB4" * 4
WEAK = "hunter" + "22"
COMMIT = "3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))

SECRETS = [
    ("postgres://reports:{}@db.example.test/app.", "FAKE-PASSWORD-123"),
    ("redis://:{}@cache:6379", "p@ss" + "word"),
    ("https://{}@git.example.test/repo", RANDOM),
    ("Send Bearer {}.", RANDOM),
    ("Authorization: Basic {}", "dXNlcjpw" + "YXNzd29yZA=="),
    ("Use {} to log in", "eyJ" + RANDOM + ".eyJ" + RANDOM + "." + RANDOM),
    ("The id is {}.", "AKIA" + "ABCDEFGH23456789"),
    *[
        ("Use `{}` here.", prefix + RANDOM)
        for prefix in ("ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_", "sk-", "sk-ant-", "AIza", "hf_")
    ],
    ("https://hooks.slack.com/services/{}", "T000/B000/" + RANDOM),
    ("DB_PASSWORD={}", "swordfish"),
    ('export DB_PASSWORD="{}"', "two words"),
    ("Server=db;Password={};Timeout=5", "swordfish"),
    ("api_key: {}", RANDOM),
    ('{{"client_secret": "{}"}}', RANDOM),
    ("aws_secret_access_key = {}", RANDOM + "/x+y"),
    ("**Password:** {}", WEAK),
    ("The password is '{}'.", "correct horse"),
    ("The password for the staging database is {}.", WEAK),
    ("The API key is {}, for now.", RANDOM),
    ("Anna rotated the auth token; the new one is {}.", COMMIT[:32]),
    ("We changed the root password from the default to {} yesterday.", "Winter" + "2024!"),
    ("Keep the shared login for now (viewer:{}) until May.", RANDOM[:12]),
    ("Staging creds: reporting / {}", RANDOM[:12]),
    ('requests.get(url, auth=("billing", "{}"))', RANDOM[:12]),
    ("echo {} | docker login -u ci --password-stdin", RANDOM),
    ("The token:\n\n```\n{}\n```", RANDOM),
    ("| Deploy token | Used by CI | {} |", RANDOM),
    ('"secrets": ["{}"]', RANDOM),
    ("https://api.example.test/ping?code={}", RANDOM),
    ("Das Passwort für die Tests ist {}.", RANDOM[:12]),
    ("パスワードは {} です", RANDOM[:12]),
    ("no, use this key instead: {}", RANDOM),
    ('source.setPassword("{}");', WEAK),
    ('smtp.login("alerts@example.test", "{}")', RANDOM[:12]),
    ("curl -u {}: https://api.example.test", RANDOM),
    ("The recovery code for the root account is {}.", RANDOM),
    ("curl -u admin:{} https://api.example.test", "//" + RANDOM),
    ("postgres://app:{}@db:5432/x", "monkey"),
    ("nats://i:{}@localhost", "i"),
    ("mysql -p{} app", "admin-secretkey"),
    ("mysql -p{} app", "=" + WEAK),
    ("DB_PASSWORD={}", "$ummer/2024"),
    ("JWT_SECRET={}", "supersecretkey"),
    ("The password is {}.", "summer_2024"),
    ("The secret is {}.", WEAK),
    ("token={}", "s3cr3t"),
    ("The access token is {}.", WEAK),
    ("api_key: {}", "summer_2024"),
    ("auth_token={}", "12345678"),
    ("Password: {}", "SUMMER-2024"),
    *[
        ("DB_PASSWORD={}", chosen)
        for chosen in (
            *("SuperSecret", "!Welcome1", "my_dog_rex_2019", "The-Quick-Fox-42", "Winter.Coming1"),
            *("$ummer2024", "ADMIN_2024", "Blake2019", "99-red-balloons", "!@#$%^&*"),
        )
    ],
    ("İİİ DB_PASSWORD={}", WEAK),
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_only_the_secret_is_masked(template, secret):
    masked = mask(template.format(secret))
    assert masked == template.format("[secret]")
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Passwords are hashed with bcrypt.",
        "The password is hashed with Argon2id.",
        "password: argon2id",
        "Auth: NextAuth.js (GitHub/GitLab OAuth)",
        "token: 15 minutes",
        "The token is 256-bit.",
        "The access token is short-lived.",
        "Token: OAuth2.0",
        "DB_PASSWORD=${DB_PASSWORD}",
        "password=os.environ['X']",
        "api_key: <your key>",
        "postgres://user:${PASSWORD}@host/db",
        "postgres://user:password@host/db",
        "https://example.test:8080/users/@me",
        "ssh://git@example.test/repo",
        "Fixed in 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b.",
        "Bearer authentication is required, not Basic authentication.",
        "The task-management-service-for-the-web uses sk-learn.",
        f"Files that start with {BEGIN} are refused.",
        "The rate limit for each API key is 10,000 requests per day",
        "The lifetime of a refresh token is 604800 seconds",
        "The maximum age of a password is 7776000 seconds.",
        "MAX_OUTPUT_TOKEN=8192 MAX_PASSWORD=1024 TOKEN=128000",
        'password: "90 days"',
        "credentials: Option<S3Credentials>,",
        "OPENAI_API_KEY=sk-yyy",
        "existingSecret: db-creds-v2",
        "The token is **whoever posted the claim**.",
        "The secret is PostgreSQL's, and the password is ADR-0012's subject.",
        "See [Device Authorization Grant](https://example.test/rfc/rfc8628.html).",
        "Pass --password when asked.",
        "docker run -p 8080:80 -u app:staff image && mkdir -p build/x86",
        "git+ssh://git@example.test:acme/repo.git@v1.2",
        f"The cache key is {COMMIT}.",
        f"The token was rotated in commit {COMMIT}.",
        f"The fingerprint of the signing key is {COMMIT}.",
        f"git log -p {COMMIT}",
        f"KMS_KEY_ID={COMMIT} PUBLIC_KEY={RANDOM}",
        "Idempotency-Key: 8e03978e-40d5-43e8-bc93-6894a57f9324",
        f"The token is checked for client id {RANDOM}.",
        f"Tokens expire. The build is {RANDOM}.",
        f"issuer: {RANDOM}\nauth_users: []",
        f"checksum/secret: {COMMIT}",
        f"The governance token is 0x{COMMIT}.",
        '{"key": "output_tokens", "value": {"intValue": 13}}',
        "We held that `makeDataLayer(db, auth)` takes handles.",
        "password: z.string().min(8)",
        "The password is PBKDF2-hashed.",
        "The password for Office365 is managed in KeePassXC.",
        "secret = base64.b64decode(raw)",
        "imagePullSecrets: [regcred-eu1]",
        '"forgotPassword": "Forgot your password?"',
        "date -u +%Y-%m-%dT%H:%M:%SZ",
        "git push -u https://example.test/acme/app2.git",
        "two-pass: x264",
        "Users are identified by 'email'.",
        "We grant access to users identified by 'email'.",
        "Design token: blue500",
        "COLOR_TOKEN=blue500",
        "token=ERC1155",
        'fields = ["password", "address_line1", "api_key", "plan_v2"]',
        "| password | varchar(255) |",
        "The password is `bcrypt(cost=12)`.",
        "password = user.password",
        """clientSecret: '{"type":"environment"}'""",
        "OUTPUT_TOKEN=8192",
        "docker run -u node:node18",
        "curl -O example.test/app.tar && docker run --user node:node18 app",
        "rsync -a host:/data1 .",
        f"We gave up https and run rsync -a host:builds/{COMMIT} .",
        "The AdminAuth gate guards the SozlukAdmin/PanoAdmin/PasaportAdmin services.",
        "DB_PASSWORD={{ db_password }} PGPASSWORD=$(cat file) JWT_SECRET=$SECRET password=getpass()",
        "Token: --spacing-2xl",
        "所有内部接口都必须经过网关鉴权。",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert mask(text) == text


def unbracketed(text):
    """A bracket at the edge of a credential may belong to the sentence, and so may stay."""
    return re.sub(r"\(*\[secret\]\)*", "[secret]", text)


@pytest.mark.parametrize(
    ("form", "generators"),
    [*((form, PASSWORDS) for form in PASSWORD_FORMS), *((form, KEYS) for form in KEY_FORMS)],
    ids=[*PASSWORD_FORMS, *KEY_FORMS],
)
def test_no_generated_credential_survives(form, generators):
    random = Random(form)
    for generate in list(generators.values()) * 15:
        text = filled(form, generate(random))
        masked = mask(text)
        assert unbracketed(masked) == unbracketed(filled(form, "[secret]")), text
        assert mask(masked) == masked


@pytest.mark.parametrize("form", SURE_FORMS)
def test_any_words_are_masked_where_only_a_password_can_stand(form):
    random = Random(form)
    for _ in range(100):
        text = filled(form, words_alone(random))
        assert mask(text) == filled(form, "[secret]"), text


@pytest.mark.parametrize("form", [*PASSWORD_FORMS, *KEY_FORMS])
def test_no_harmless_value_is_masked(form):
    random = Random(form)
    for generate in list(HARMLESS.values()) * 15:
        text = filled(form, generate(random))
        assert mask(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "The key is @@.",
        "The token is `@@`.",
        "key: @@",
        "CACHE_KEY=@@",
        "| Token | @@ |",
        "The password is kept by @@.",
    ],
)
def test_no_identifier_is_masked(form):
    texts = [filled(form, each) for each in IDENTIFIERS.split()]
    assert list(map(mask, texts)) == texts


def test_the_lines_that_were_masked_are_not_those_that_said_so_before():
    text = f"DB_PASSWORD=[secret]\n{BEGIN}\n{RANDOM}\n{END}\n[secret] and DB_PASSWORD={WEAK}"
    assert masked_lines(text, mask(text)) == [2, 5]


def test_importing_compiles_no_pattern():
    code = "import re; re.compile = None; import decisis.text.secrets"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("ending", "left"), [(f"\n{END}", "\n"), ("", "")])
def test_private_keys_keep_the_line_count(ending, left):
    assert mask(f"a\n{BEGIN}\n{RANDOM}\n{RANDOM}{ending}\nb") == f"a\n[secret]\n\n{left}\nb"


PIECES = [
    "password",
    "token",
    "=",
    ": ",
    " is ",
    "'",
    "\n",
    "://",
    "@",
    ":",
    "Bearer ",
    " | ",
    " -p ",
    " ",
    "curl -u ",
    '"',
    "[secret]",
    WEAK,
    RANDOM,
    BEGIN,
    END,
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_masking_twice_changes_nothing_more(text):
    once = mask(text)
    assert mask(once) == once
    assert once.count("\n") == text.count("\n")


# A pattern that backtracks takes quadratic time on these lines, and so runs into the suite's timeout.
@pytest.mark.parametrize(
    "piece",
    ["a", "token: ", "://a:", "eyJ", "sk-", "bearer .", BEGIN, "token=.", "key|", " -p", "-u a:", "@tcp("],
)
def test_a_secret_is_found_after_a_long_line_of_near_misses(piece):
    line = piece * (20_000 // len(piece))
    assert mask(f"{line}\nDB_PASSWORD={WEAK}").split("\n") == [line, "DB_PASSWORD=[secret]"]


def test_a_long_line_of_assignments_is_masked_to_its_end():
    masked = mask("password=" * 55_000 + WEAK)
    assert masked.startswith("password=[secret]") and masked.endswith("[secret]")


def test_a_token_in_the_place_of_a_urls_user_is_masked():
    random = Random(0)
    for generate in (KEYS["base64"], KEYS["alphanumeric"]) * 50:
        assert mask(f"https://{generate(random)}@git.acme.com/a.git") == "https://[secret]@git.acme.com/a.git"
