"""Masks credentials before a text is stored, logged or shown to a model."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

MASK = "[secret]"

_PLACEHOLDER = re.compile(
    r"[$<{%\[(*…]|\.\.\.|x{3}|(?:your|my|the)[-_]|(?:os\.)?environ|os\.getenv|process\.env|env[.:(\[]"
    r"|(?:secrets|vars?|settings|config|self)\.|(?:arn|vault|ssm|op|file|https?):|~?\.{0,2}/[a-z._-]+/"
    r"|(?:true|false|null|none|nil|required|optional|string|redacted|changeme|example|password|passwd|pass"
    r"|pwd|secret|token|key)$",
    re.I,
)
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z0-9]{1,12})+|[A-Za-z_][\w.]*[(\[].*")
_TECHNICAL_TERM = re.compile(
    r"(?:argon|pbkdf|sha|aes|rsa|hmac|[hrep]s|ed|ecdsa|oauth|base|utf|uuidv?|x\.?|md|v|fido|auth)-?\d[\w.-]{0,8}"
    r"|\d+(?:[-.]?[a-z]{1,12}){1,2}|1password|\d{1,5}|[\d,.]+[-–][\d,.-]+",
    re.I,
)


def _is_literal(value: str) -> bool:
    """Return whether a value is written out, and is no placeholder or variable."""
    return not _PLACEHOLDER.match(value) and not _VARIABLE.fullmatch(value)


def _looks_random(value: str) -> bool:
    """Return whether a value could be a credential and could not be a word, an amount or an algorithm."""
    if len(value) < 6 or not _is_literal(value) or _TECHNICAL_TERM.fullmatch(value) or not value.isascii():
        return False
    case_changes = len(re.findall("[a-z][A-Z]", value))
    return bool(re.search(r"\d|\w[!@#$%^&]", value)) or case_changes >= 5


def _is_long_and_random(value: str) -> bool:
    return len(value) >= 12 and _looks_random(value)


def _is_basic_credential(value: str) -> bool:
    return _looks_random(value) or value.endswith("=") or len(re.findall("[a-z][A-Z]", value)) >= 3


class _Pattern(NamedTuple):
    """One way in which a secret is written.

    The group `secret` (or `bare`) of `regex` is masked if `accepts` agrees. A text that holds none of the
    `hints` is not searched.
    """

    hints: tuple[str, ...]
    regex: str
    accepts: Callable[[str], bool] = bool


def _token(hints: str, regex: str, accepts: Callable[[str], bool] = bool) -> _Pattern:
    """Return the pattern for a token that is recognised by its own shape, such as a prefix."""
    return _Pattern(tuple(hints.split()), rf"(?<![\w-])(?P<secret>{regex})", accepts)


_NAMES = ("pass", "pwd", "secret", "token", "key", "credential")
_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=[_.-])pass|pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|account|license|master|auth)[ _-]?key(?:_base)?)"
)
_VALUE = r"""(?P<secret>[^\s"'`]{0,4000}[^\s"'`.,;:)\]}])"""
_QUOTED = r"""["'`“‘](?P<secret>[^\n"'`”’]{1,500})["'`”’]"""
_ASSIGNED = r"""["'`*]{0,2}[ \t]{0,9}(?:=>|:=|[:=：])\*{0,2}[ \t]{0,9}"""
_SAID = r"(?: (?:for|of|to|on)(?: [\w.@-]{1,40}){1,4}?)? (?:is|was|will be|(?:is )?set to)(?: now)?:? "

_PATTERNS = (
    _Pattern(
        ("://",), r"://[^\s:/@]{0,200}:(?P<secret>(?!\d{1,5}[/?])[^\s/]{1,500})@(?=[\w\[])", _is_literal
    ),
    _Pattern(("://",), r"://(?P<secret>[A-Za-z0-9_-]{20,500})@", _looks_random),
    _token("eyj", r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    _token("akia asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    _token("glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{16,}"),
    _token("xox xapp-", r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}"),
    _token("k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}"),
    _token("sk-", r"sk-(?:(?:ant|proj|svcacct)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    _token("sk-", r"sk-[\w-]{20,}", _looks_random),
    _token("aiza gocspx- ya29.", r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}"),
    _token("npm_ hf_ pypi-age", r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}"),
    _token("sg.", r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    _Pattern(("hooks.slack",), r"hooks\.slack\.com/(?:services|workflows)/(?P<secret>[\w/]{20,})"),
    _Pattern(("sig=", "signature="), r"(?i)[?&;](?:sig|x-amz-signature)=(?P<secret>[\w%+/=]{16,})"),
    _Pattern(("bearer",), r"(?i)\bbearer[ \t]{1,9}(?P<secret>[\w.~+/-]*[\w~+/-]=*)", _is_long_and_random),
    _Pattern(
        ("authorization",),
        r"""(?i)authorization["']?[:=] ?["']?(?:basic|token|bearer) (?P<secret>[\w+/-]{8,}=*)""",
        _is_basic_credential,
    ),
    _Pattern(("basic ",), r"\bBasic (?P<secret>[A-Za-z0-9+/]{14,}+={1,2})"),
    # A setting's own spelling (DB_PASSWORD=, --password=) says that any literal after it is the secret.
    _Pattern(
        ("pass", "pwd", "secret", "token", "key"),
        r"(?:(?i:password|passwd|passphrase|[_;]pwd)|_PASS|SECRET|_TOKEN|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)"
        rf"""=(?!=)(?:(?=["']){_QUOTED}|(?P<bare>[^\s"'`;]{{0,4000}}[^\s"'`.,;:)\]}}]))""",
        lambda value: _is_literal(value) and not (value.isdigit() and len(value) < 4),
    ),
    _Pattern(("pass",), rf"(?i)pass(?:word|wd|phrase)(?:{_ASSIGNED}|{_SAID})(?!`){_QUOTED}", _is_literal),
    _Pattern(_NAMES, rf"""(?i){_NAME}(?:{_ASSIGNED}|{_SAID})["'`“‘]?{_VALUE}""", _looks_random),
    _Pattern(("password ",), rf"""(?i)password ["'`]?{_VALUE}""", _is_long_and_random),
)
_KEY_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r"(?:(?:[\s>]|\\n)*+[A-Za-z0-9+/=]{16,}+)++")


def mask(text: str) -> str:
    """Return the text with each credential replaced by `[secret]`, on as many lines as before."""
    # Masking one secret can expose the edge of its neighbour.
    while (masked := _mask_once(text)) != text:
        text = masked
    return text


def _mask_once(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _mask_private_keys(text)
    folded = text.lower()
    for pattern in _PATTERNS:
        if any(hint in folded for hint in pattern.hints):
            text = _apply(pattern, text)
    return text


@cache
def _compiled(regex: str) -> re.Pattern[str]:
    return re.compile(regex)


def _apply(pattern: _Pattern, text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        group = "secret" if match["secret"] is not None else "bare"
        if MASK[:-1] in match[group] or not pattern.accepts(match[group]):
            return match.group()
        return text[match.start() : match.start(group)] + MASK + text[match.end(group) : match.end()]

    return _compiled(pattern.regex).sub(replace, text)


def _mask_private_keys(text: str) -> str:
    """Return the text with its PEM private keys masked.

    A key that was cut short has no end marker, and is masked as far as it looks like a key.
    """
    before, *keys = _KEY_START.split(text)
    parts = [before]
    for marker, rest in zip(_KEY_START.findall(text), keys, strict=True):
        end = _KEY_END.search(rest) or _KEY_BODY.match(rest)
        parts.append(
            MASK + "\n" * rest.count("\n", 0, end.end()) + rest[end.end() :] if end else marker + rest
        )
    return "".join(parts)


_SECRET_KEY = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd?|secrets?|tokens?|credentials?|creds|key|salt|auth|authorization|cookie)$"
    r"|(?:password|secret|token|key) (?:id|base|hash|value|data|b64|base64|\d+)$"
)


def key_words(key: str) -> list[str]:
    """Return the lower-case words of a setting's name, such as `DB_HOST`, `db.host` or `dbHost`."""
    return re.findall(r"[a-z]+\d*|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower())


def is_secret_key(key: str) -> bool:
    """Return whether a setting's name says that its value is a secret.

    Only the end counts: `TOKEN_SERVICE_ADDR` holds an address, and `SERVICE_TOKEN` a secret.
    """
    return bool(_SECRET_KEY.search(" ".join(key_words(key))))


def without_secrets(pairs: dict[str, str]) -> dict[str, str]:
    """Return the settings without those that are named as secrets, and with the rest masked."""
    return {mask(key): mask(value) for key, value in pairs.items() if not is_secret_key(key)}
