"""Finds the labels that announce a credential, such as `DB_PASSWORD`, `--token` or "API key"."""

from functools import lru_cache
from typing import Literal, NamedTuple

from decisis.text.secret_values import compiled

Kind = Literal["password", "secret", "token", "key"]
"""What a label promises. People choose passwords and some secrets, and most keys are no credential."""

_IN_OTHER_LANGUAGES = (
    "passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль|パスワード|密码|비밀번호"
)
_ENDING = r"base|value|data|b64|base64|hex|string|prod(?:uction)?|staging|dev|test|live|old|new|\d{1,2}"
_LABEL = (
    r"(?:pass(?:word|wd|phrase|code)?|pwd?|psk|secret(?!\])|token|key|cred(?:ential)?|auth(?:orization)?"
    r"|salt|pepper|pat|session(?:_?id)?|sessid|login|seed|securestring|jwt|(?:recovery|backup) code)"
    rf"s?(?:[_-]?(?:{_ENDING}))?(?![a-z\d])|{_IN_OTHER_LANGUAGES}"
)
# The first pattern that the words of a name match gives its kind.
_KINDS: tuple[tuple[str, Kind | None], ...] = (
    (r"(?:^| )(?:max|min|maximum|minimum|num|total)(?: \w+)* \w+$", "key"),
    (r"(?:^| )(?:one|two|single|multi|first|second|by|render|shadow) pass$", None),
    (
        r"(?:pass(?:word|wd|phrase|code)|(?:^| )pwd?|(?:\w |db|pg|ssh|store|key|require)pass"
        r"|psk|to secure)$",
        "password",
    ),
    (r"(?:jwt|client|app|api|session|cookie|webhook|signing|shared) secret$|secret ?key$", "password"),
    (r"(?:^| )(?:pass|passwords)$", "token"),
    (r"(?:secret|(?:api|access|auth|admin|master|encryption|signing|private) ?(?:key|token))$", "secret"),
    (r"(?:^| )(?:page|next|continuation|pagination|cancellation|sync|resume|idempotency) token$", None),
    (r"(?:^| )(?:design|colou?r|theme|spacing) tokens?$", "key"),
    (
        r"(?:token|secret|(?:^| )cred(?:ential)?|api ?key|masterauth"
        r"|(?:recovery|backup) code|(?:otp|mfa|wallet) seed)s?$",
        "token",
    ),
    (
        r"(?:^| )(?:public|pub|publishable|verification|host|primary|foreign|partition|sort"
        r"|shard|hash|range|row|cache|lock|message|correlation|index|map|translation"
        r"|idempotency|dedup\w*|object|s3|lookup|unique|composite|natural|surrogate|project|issue"
        r"|kms|gpg|pgp) ?keys?$",
        None,
    ),
    (r"(?:account|license|licence|app|application|subscription|client) ?key$", "token"),
    (
        r"(?:^| |\w{3})keys?$|(?:^| )(?:auth|authorization|salt|pepper|pat|login|jwt)$"
        r"|sess(?:ion ?id|id)$|\w session$",
        "key",
    ),
)
_IN_A_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# Only so much is looked at before each label, which keeps the time linear.
_BEHIND = 60


class Label(NamedTuple):
    """A name that ends in a word for a credential."""

    name: str
    kind: Kind
    end: int
    before: str
    """The text just before the name."""

    @property
    def start(self) -> int:
        """Where the name starts."""
        return self.end - len(self.name)


def key_words(key: str) -> list[str]:
    """Return the lower-case words of a setting's name, such as `DB_HOST`, `db.host` or `dbHost`."""
    return compiled(r"[a-z]+\d*|\d+").findall(compiled(r"(?<=[a-z])(?=[A-Z])").sub(" ", key).lower())


def find_labels(text: str) -> list[Label]:
    """Return the labels in a text, in order."""
    labels = []
    # "İ" is the one letter whose lower case is longer.
    for word in compiled(_LABEL).finditer(text.replace("İ", "I").lower()):
        behind = text[max(0, word.start() - _BEHIND) : word.start()]
        start = word.start() - len(behind) + len(behind.rstrip(_IN_A_NAME))
        name, before = text[start : word.end()], text[max(0, start - _BEHIND) : start]
        is_ambiguous = name.lower() in ("key", "keys", "token", "seed") and before.endswith(" ")
        kind = _kind(name, before[:-1].rpartition(" ")[2] if is_ambiguous else "")
        if kind and not before.endswith("checksum/"):
            labels.append(Label(name, kind, word.end(), before))
    return labels


@lru_cache(maxsize=512)
def _kind(name: str, word_before: str) -> Kind | None:
    """Return what a name promises, or None if its value is no credential."""
    if compiled(rf"(?:{_IN_OTHER_LANGUAGES})$").search(name.lower()):
        return "password"
    words = compiled(rf" ?(?:{_ENDING})$").sub("", " ".join([*key_words(word_before)[-1:], *key_words(name)]))
    return next((kind for regex, kind in _KINDS if compiled(regex).search(words)), None)
