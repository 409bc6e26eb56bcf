"""Finds the credentials that their own form gives away: issued tokens, private keys, URLs and commands."""

from binascii import Error, a2b_base64
from collections.abc import Callable, Iterator
from typing import NamedTuple

from decisis.text.secret_spans import Span, Test, value_at
from decisis.text.secret_values import compiled, is_chosen, is_generated, is_literal, may_be_an_id


class _Form(NamedTuple):
    """One way in which a credential is written."""

    hints: tuple[str, ...]
    """In lower case. A text that holds none of them is not searched."""
    find: Callable[[str], Iterator[Span]]


def in_known_forms(text: str) -> Iterator[Span]:
    """Yield each credential that needs no label."""
    folded = text.lower()
    for form in _FORMS:
        if any(hint in folded for hint in form.hints):
            yield from form.find(text)


def _matching(hints: str, regex: str, test: Test = bool) -> _Form:
    """Return the form in which the group `secret` of a pattern is a credential if it passes the test."""

    def find(text: str) -> Iterator[Span]:
        return (each.span("secret") for each in compiled(regex).finditer(text) if test(each["secret"][:200]))

    return _Form(tuple(hints.split()), find)


def _issued(hints: str, regex: str, test: Test = lambda token: "xxxxxx" not in token.lower()) -> _Form:
    """Return the form of a token that a service issues with a prefix of its own."""
    return _matching(hints, rf"(?<![A-Za-z0-9_-])(?P<secret>{regex})", test)


def _in_urls(text: str) -> Iterator[Span]:
    """Yield the password of each URL. People paste them unescaped, so one may hold any sign."""
    regex = r"://(?P<user>(?:\$\{[^\s{}]{1,60}\}|\[secret\]|[^\s:/\[]){0,200}+):(?P<rest>(?:(?!://)\S)++)"
    for url in compiled(regex).finditer(text):
        rest = url["rest"]
        # The first `@` before a clear host ends the password, and failing that the last before any host.
        clear = r"@(?:[a-z\d-]{2,63}(?:(?:\.[a-z\d-]{1,63}){1,9}(?::\d+)?|:\d+)|localhost)(?:[/?,\"']|$)"
        at = compiled(clear).search(rest) or compiled(r"@(?=[\w\[$<{%(/][^@]*+$)").search(rest)
        if not at:
            continue
        password, user = rest[: at.start()][:200], url["user"]
        has_port = compiled(r"(?:\d{1,5}|\$\{\w+\}|<\w+>)[/?#,)\]\"'`]").match(password)
        if has_port and ("." in user or user == "localhost") and "@" not in user:
            continue
        may_be_a_path = has_port or ("/" in password and "@" in user)
        if (is_generated if may_be_a_path else is_literal)(password):
            yield url.start("rest"), url.start("rest") + at.start()


_TAKES_A_LOGIN = (
    r"\b(?:curl(?:\.exe)?|wget|smb\w+|rpcclient) "
    r"|\b(?:https?|xh) (?:(?![a-z]+ )\S+ )*?-a |--(?:auth|creds)[ =]"
)


def _after_users(text: str) -> Iterator[Span]:
    """Yield the password in `curl -u user:password` and its like."""
    regex = (
        r"(?<![\w-])(?:-[a-zA-Z]{0,4}[uU] ?|-a |--(?:proxy-)?(?:user|auth|creds)[ =])"
        r"""(?P<quote>["']?)(?![%+-])[^\s:%"'/]{0,100}[:%](?!//[a-z\d.-]*+(?![\w+=]))"""
    )
    done = 0
    for flag in compiled(regex).finditer(text):
        if flag.start() < done:
            continue
        # To other programs, `-u app:staff` gives a group and `-a host:/data` a path.
        is_sure = compiled(_TAKES_A_LOGIN).search(_command_before(text, flag.start()) + flag.group())
        if not is_sure and flag.group().startswith("-a "):
            continue
        test = is_literal if is_sure else is_generated
        quoted = flag["quote"] and compiled(rf"[^\n{flag['quote']}]{{1,200}}(?={flag['quote']})").match(
            text, flag.end()
        )
        span = (
            (quoted.span() if test(quoted.group()) else None) if quoted else value_at(text, flag.end(), test)
        )
        if span:
            done = span[1]
            yield span


# The programs for which a one-letter flag gives the password. To others, `-p` is a port, a path or a patch.
_PASSWORD_FLAGS = {
    "p": r"mysql\w*|mariadb\S*|mongo\w*|sshpass|login|cypher-shell|7z|htpasswd",
    "P": r"sqlcmd|bcp|mosquitto_\w+|zip|unzip|ipmitool",
    "a": r"redis-cli|valkey-cli",
    "w": r"ldap\w+",
    "N": r"ssh-keygen",
}


def _after_short_flags(text: str) -> Iterator[Span]:
    done = 0
    for flag in compiled(r"(?<!\S)-(?P<letter>[pPawN])[ =]?(?=[^\s-]|-\S{7})").finditer(text):
        if flag.start() < done:
            continue
        command = _command_before(text, flag.start())
        span = None
        if program := compiled(rf"(?<![\w/:-])(?:{_PASSWORD_FLAGS[flag['letter']]}) ").search(command):
            # After a space, MySQL takes the name of a database.
            is_joined = flag.group() in ("-p", "-p=") and program.group().startswith(("mysql", "mariadb"))
            is_sure = is_joined or program.group() == "sshpass " or text.startswith(("'", '"'), flag.end())
            start = flag.end("letter") if is_joined else flag.end()
            span = value_at(text, start, is_literal if is_sure else is_chosen)
        elif flag.group() == "-p " and not compiled(r"\b(?:mkdir|git|cargo|cp) ").search(command):
            span = value_at(text, flag.end(), lambda value: is_generated(value) and not may_be_an_id(value))
        if span:
            done = span[1]
            yield span


def _command_before(text: str, flag: int) -> str:
    return compiled(r"\n| \| | && ").split(text[max(0, flag - 200) : flag].replace("\\\n", " "))[-1]


def _private_keys(text: str) -> Iterator[Span]:
    """Yield each PEM private key. One that was cut short goes as far as it looks like a key."""
    marker = r"-----{} [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----"
    body = r"(?:(?:[\s>]|\\n)*+[A-Za-z0-9+/=]{16,}+)++"
    starts = list(compiled(marker.format("BEGIN")).finditer(text))
    for start, limit in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=False):
        end = compiled(marker.format("END")).search(text, start.end(), limit)
        if end := end or compiled(body).match(text, start.end(), limit):
            yield start.start(), end.end()


def _is_user_and_password(encoded: str) -> bool:
    try:
        decoded = a2b_base64(encoded.rstrip("=") + "==")
    except Error:
        return False  # It is a word, and no base64.
    return b":" in decoded and all(32 <= byte < 127 for byte in decoded)


_FORMS = (
    _Form(("private key",), _private_keys),
    _Form(("://",), _in_urls),
    _Form((" -", "--user", "-u"), _after_users),
    _Form((" -p", " -a", " -w", " -n"), _after_short_flags),
    _matching("://", r"://(?P<secret>[\w+/=%-]{16,500}+)(?::|:x-oauth-basic)?@", is_generated),
    _matching("@tcp(", r"(?<![\w.-])[\w.-]{1,60}+:(?P<secret>\S{1,200}?)@tcp\(", is_literal),
    _matching(
        "jdbc:oracle sqlplus", r"(?:jdbc:oracle:\w+:|sqlplus )\w{1,60}/(?P<secret>\S{1,200})@", is_literal
    ),
    _matching(
        "identified",
        r"(?i)(?:\b(?:(?:create|alter) user(?: if (?:not )?exists)?"
        r"|grant\s[^;]{1,200}?\son\s\S{1,80}\sto)\s+|'@')"
        r"""\S{1,200}+\s+identified (?:with \w+ )?by (['"])(?P<secret>[^\n]{1,200}?)\1""",
        is_literal,
    ),
    _matching("password", r"\bPASSWORD '(?P<secret>[^\n']{1,200})'", is_literal),
    _matching("bearer", r"(?i)\bbearer[ \t]{1,9}(?P<secret>[\w.~+/-]*[\w~+/-]=*)", is_generated),
    _matching("basic", r"(?i)\bbasic (?P<secret>[A-Za-z0-9+/]{8,}+={0,2})", _is_user_and_password),
    _matching("cookie:", r"(?i)cookie: ?[\w.-]{1,60}=(?P<secret>[\w%+/.=-]*[\w%+/=-])", is_generated),
    _matching("sig= signature=", r"(?i)[?&;](?:sig|x-(?:amz|goog)-signature)=(?P<secret>[\w%+/=-]{16,})"),
    _matching(" -u", r" -u [\"']?(?P<secret>[\w-]{16,500}+):(?![^\s\"'])", is_generated),
    _matching("code=", r"[?&]code=(?P<secret>[\w%+/=-]{20,})", is_generated),
    _matching("hooks.slack", r"hooks\.slack\.com/(?:services|workflows)/(?P<secret>[\w/]{20,})"),
    _matching("/api/webhooks/", r"/api/webhooks/\d+/(?P<secret>[\w-]{30,})"),
    _matching(":aa", r"(?<!\d)\d{8,10}:(?P<secret>AA[\w-]{32,})"),
    _issued("eyj", r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    _issued("akia asia", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _issued("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}"),
    _issued("glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{16,}"),
    _issued("xox xapp-", r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}"),
    _issued("k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}"),
    _issued("sk-", r"sk-(?:(?:ant|proj|svcacct)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    _issued("sk-", r"sk-[\w-]{20,}", is_generated),
    _issued("aiza gocspx- ya29.", r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}"),
    _issued("npm_ hf_ pypi-age", r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}"),
    _issued("sg.", r"SG\.[\w-]{16,}+\.[\w-]{16,}"),
    _issued("age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    _issued(
        "decisis_ hvs. dckr_pat_ dop_v1_ shpat_ glsa_ lin_api_ gsk_ dapi sntrys_ atatt",
        r"(?:decisis_|hvs\.|dckr_pat_|dop_v1_|shpat_|glsa_|lin_api_|gsk_|dapi|sntrys_|ATATT)[\w=-]{24,}",
        is_generated,
    ),
)
