import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisis.text.secrets import mask

# Assembled here so that secret scanners leave this file alone.
RANDOM = "q7Zr" + "K2mX9vB4" * 4
WEAK = "hunter" + "22"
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
        "所有内部接口都必须经过网关鉴权。",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert mask(text) == text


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
@pytest.mark.parametrize("piece", ["a", "token: ", "://a:", "eyJ", "sk-", "bearer .", BEGIN, "token=."])
def test_a_secret_is_found_after_a_long_line_of_near_misses(piece):
    line = piece * (500_000 // len(piece))
    assert mask(f"{line}\nDB_PASSWORD={WEAK}").split("\n") == [line, "DB_PASSWORD=[secret]"]


def test_a_long_line_of_assignments_is_masked_to_its_end():
    masked = mask("password=" * 55_000 + WEAK)
    assert masked.startswith("password=[secret]") and masked.endswith("[secret]")
