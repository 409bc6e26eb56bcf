"""Finds the credentials that a label gives away: in settings, flags, prose and tables."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

from decisis.text.secret_values import (
    compiled,
    is_generated,
    is_literal,
    is_long_and_generated,
    is_mixed,
    may_be_an_id,
)

Span = tuple[int, int]
Test = Callable[[str], bool]
Kind = Literal["password", "secret", "token", "key"]
"""What a label promises. People choose passwords and some secrets, and most keys are no credential."""

HINTS = ("pass", "pw", "secret", "token", "key", "cred", "auth", "salt", "pat", "sess", "login", "pepper")
"""A text holds a label only if it holds one of these."""

# Only so much is looked at around each label, which keeps the time linear.
_BEHIND, _JUDGED = 60, 120

_LABEL = (
    r"(?i:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|cred(?:ential)?|auth(?:orization)?|salt|pepper"
    r"|pat|session(?:_?id)?|sessid|login)[sS]?"
    r"(?:[_-]?(?i:base|value|data|b64|base64|hex|string"
    r"|prod(?:uction)?|staging|dev|test|live|old|new|\d{1,2}))?"
    r"(?![A-Za-z\d])"
)
_KINDS: tuple[tuple[str, Kind | None], ...] = (
    (r"(?:^| )(?:max|min|maximum|minimum|num|total)(?: \w+)* \w+$", "key"),
    (r"(?:pass(?:word|wd|phrase|code)|(?<=\w )pwd?|^pw|(?:\w |db|pg|ssh|store|key)pass)$", "password"),
    (r"(?:^| )(?:pass|pwd|passwords)$", "token"),
    (r"(?:secret|(?:api|access|secret|master|encryption) ?key)$", "secret"),
    (r"(?:^| )(?:page|next|continuation|pagination|cancellation|sync|resume|idempotency) token$", None),
    (r"(?:token|secret|(?:^| )cred(?:ential)?|api ?key)s?$", "token"),
    (
        r"(?:^| )(?:public|pub|publishable|verification|host|primary|foreign|partition|sort"
        r"|shard|hash|range|row|cache|lock|message|correlation|index|map|translation"
        r"|routing|idempotency|dedup\w*|object|s3|lookup|unique|composite|natural|surrogate|project|issue"
        r"|kms|gpg|pgp) ?keys?$",
        None,
    ),
    (r"(?:private|signing|account|license|licence|auth|app|application|subscription|client) ?key$", "token"),
    (
        r"(?:^| |\w{3})keys?$|(?:^| )(?:auth|authorization|salt|pepper|pat|login)$"
        r"|sess(?:ion ?id|id)$|\w session$",
        "key",
    ),
)
_IN_A_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_CLOSED = r"""\\?["'`*\]]{0,3}"""
_ASSIGNED = (
    rf"{_CLOSED}(?:: ?&?(?:str|[Ss]tring)(?= ?=))?[ \t]{{0,40}}"
    r"(?:=>|[:?]=|=(?!=[ =])|:(?!:)|：)(?:\*\*(?= ))?[ \t]{0,40}"
)
_PAIRED = (
    # A second field, as in a Kubernetes `env` list; a second argument; an XML element; a block scalar.
    rf"{_CLOSED}\s{{0,9}}(?:[,{{]\s{{0,40}}|\s{{0,40}}(?:> {{1,40}})?)"
    r"""["']?(?i:(?:parameter)?value|default)["']? {0,9}[:=] {0,9}"""
    r"""|["'], ?(?=["'])|["']?>(?:\s{0,40}<value>)?(?=[^\s<]{1,500}</)|: ?[|>]-?\n[ \t]{1,40}"""
)
_SAID = (
    rf"{_CLOSED}(?: \([^()\n]{{1,40}}\)| (?:for|of|to|on|in|at|that|we|used)(?: [\w.@'`/-]{{1,40}}){{1,6}}?)?"
    r"(?:,?\s(?:is|are|was|will be|should be|must be|becomes|remains|stays|reads|equals|to|as|[-–—→]|->)"
    r"(?: (?:now|still|always|currently|just|been|set|changed|reset|rotated|to)){0,3}:?|:| =)\s{1,9}"
)
_OF_SOMETHING_ELSE = (
    r"(?i)\b(?:id|identifier|hash|commit|fingerprint|thumbprint|checksum|digest|name|length|lifetime|ttl|size"
    r"|limit|age|cost) (?:of|for|that|which|per)\b[^.,;:\n]*\Z"
)
_ID_WORD = r"(?i)\b(?:ids?|hash|commit|sha\w*|fingerprint|checksum|digest|address|named?|called|public)\b"
_VALUE_BEFORE = (
    r"""(?<!\S)["'`]?(?P<value>[^\s"'`]{6,200}+)["'`]?"""
    r" (?:as|is) (?:the|our|its|your|an?)(?: [\w-]{1,20}){0,2} [\w-]*\Z"
)
_QUOTED = (
    r"""\\"(?P<a>[^\n"\\]{1,4000})\\"|"{1,3}(?P<b>(?:[^\n"\\]|\\.){1,4000}+)"|'{1,3}(?P<c>[^\n']{1,4000})'(?!\w)"""
    r"|`(?P<d>[^\n`]{1,4000})`|[“‘«](?P<e>[^\n”’»]{1,500})[”’»]|\*\*(?P<f>[^\s*]{1,500})\*\*"
)
# Besides a space, a value ends at a link's target, a closing tag or the end of a string.
_BARE = r"""(?!\]\(|</[a-zA-Z]{2}|\\n[A-Za-z_]{3,40}[=:]|["'],["'])[^\s`。，、\ue000-\uf8ff]"""
_NEXT_FIELD = r"[;&,](?:(?:[A-Z]?[a-z]{2,20}+[_ ]?){1,4}|[A-Z_]{3,40}+|User ID)="
_AFTER_A_VALUE = ".,;:)]}>\"'\\"


def key_words(key: str) -> list[str]:
    """Return the lower-case words of a setting's name, such as `DB_HOST`, `db.host` or `dbHost`."""
    return compiled(r"[a-z]+\d*|\d+").findall(compiled(r"(?<=[a-z])(?=[A-Z])").sub(" ", key).lower())


def value_at(text: str, start: int, test: Test) -> Span | None:
    """Return where the value that starts here lies, without its quotes, if it passes the test."""
    if quoted := compiled(_QUOTED).match(text, start):
        span = quoted.span(quoted.lastgroup or 0)
        return span if test(text[span[0] : span[1]][:_JUDGED]) else None
    if text.startswith(('"', "'"), start):
        start += 1
    # In a query or a connection string, it also ends where the next field starts.
    character = rf"(?:(?!{_NEXT_FIELD}){_BARE})" if text[start - 1 : start] == "=" else f"(?:{_BARE})"
    opening = compiled(rf"{character}{{1,{_JUDGED}}}+").match(text, start)
    if not opening or not test(opening.group().rstrip(_AFTER_A_VALUE)):
        return None
    whole = compiled(rf"{character}++").match(text, start) or opening
    return start, start + len(whole.group().rstrip(_AFTER_A_VALUE))


def labelled(text: str) -> Iterator[Span]:
    """Yield each credential that stands beside a label such as `DB_PASSWORD`, `--token` or "API key"."""
    done = 0
    for label in compiled(_LABEL).finditer(text):
        if label.start() < done:
            continue
        behind = text[max(0, label.start() - _BEHIND) : label.start()]
        start = label.start() - len(_name_ending(behind))
        name = text[start : label.end()]
        before = text[max(0, start - _BEHIND) : start]
        if not (kind := _kind(name, before)):
            continue
        span = _set(text, label.end(), name, before, kind)
        if kind == "password" and name.endswith("-pass"):  # In a sentence, this is "two-pass" or the like.
            kind = "token"
        if span := span or _said(text, label.end(), before, kind):
            done = span[1]
            yield span
        elif kind != "key" or name != "key":
            yield from _said_first(text, label.start(), kind)


def in_tables(text: str) -> Iterator[Span]:
    """Yield each credential in a table whose column or row is headed by a label."""
    columns: list[Kind | None] = []
    above: list[Kind | None] = []
    end = 0
    for row in compiled(r"(?m)^[^\n|]*+\|.*").finditer(text):
        if row.start() > end + 1:
            columns = []
        end = row.end()
        if compiled(r"[\s|:+=-]+").fullmatch(row.group()):
            columns = above
            continue
        cells = list(compiled(r"(?:[^|\\]|\\.?)++").finditer(text, *row.span()))
        above = [_heading(cell.group()) for cell in cells]
        in_row: Kind | None = None
        for number, cell in enumerate(cells):
            kind = (columns[number] if number < len(columns) else None) or in_row
            beside = number > 0 and above[number - 1] is not None
            in_row = above[number] or in_row
            if kind and len(words := cell.group().split()) == 1:
                test = _test_in_prose(kind) if kind != in_row or beside else _is_surely_a_credential
                start = cell.start() + cell.group().index(words[0])
                if span := value_at(words[0], 0, test):
                    yield start + span[0], start + span[1]


def _name_ending(behind: str) -> str:
    """Return the part of a name that ends a text."""
    return behind[len(behind.rstrip(_IN_A_NAME)) :]


def _heading(cell: str) -> Kind | None:
    name = cell.strip(" \t*`:").partition(" (")[0].rstrip("`*")
    if len(name) > _BEHIND or not compiled(rf"{_LABEL}\Z").search(name):
        return None
    return _kind(name.rpartition(" ")[2], name.rpartition(" ")[0] + " ")


def _kind(name: str, before: str) -> Kind | None:
    """Return what a label promises, or None if its value is no credential."""
    words = " ".join(key_words(name))
    if words in ("key", "keys", "token") and before.endswith(" "):
        words = " ".join([*key_words(before)[-1:], words])
    return _kind_of_words(words)


@lru_cache(maxsize=512)
def _kind_of_words(words: str) -> Kind | None:
    ending = (
        r"(?: ?(?:base|value|data|b64|base64|hex|string|prod(?:uction)?|staging|dev|test|live|old|new|\d+))$"
    )
    words = compiled(ending).sub("", words)
    return next((kind for regex, kind in _KINDS if compiled(regex).search(words)), None)


def _set(text: str, end: int, name: str, before: str, kind: Kind) -> Span | None:
    """Return the credential that a setting or a flag is given."""
    is_variable = name.isupper() and len(name) > 3
    is_flag = name.startswith("--") or (
        name.startswith("-") and name[2:].replace("-", "").isalpha() and name[2:].islower()
    )
    if paired := compiled(_PAIRED).match(text, end):
        # Two strings in a row may be no more than a list of names.
        is_sure = paired.group().strip("\"', ") != ""
    elif paired := compiled(_ASSIGNED).match(text, end):
        rest = text[paired.end() : paired.end() + _JUDGED].partition("\n")[0]
        is_quoted = rest.startswith(('"', "'", '\\"'))
        # "Password: rotate it monthly" is prose, and `password = other` may be code.
        is_alone = not name.istitle() and not before.rpartition("\n")[2].strip(" \t->")
        is_last_word = bool(compiled(r"\S*[^\s,;.](?: +#.*)?\s*").fullmatch(rest))
        is_joined = paired.group() == "=" and not rest.startswith("=")
        is_sure = is_quoted or is_joined or ((is_alone or is_variable) and is_last_word)
    elif is_flag or (is_variable and before.endswith(("ENV ", "ARG ", "setx ", "setenv "))):
        paired = compiled(r"[ \t]{1,9}(?:\\\n[ \t]{0,40})?").match(text, end)
        # "Pass --password when asked" names the flag, and gives it no value.
        is_sure = bool(compiled(r"""[ \t]+(?:["']|[^\s.]+(?: +-|`|$))""").match(text[end : end + _JUDGED]))
    if not paired:
        return None
    start = paired.end()
    if scheme := compiled(r"""(?i)["']?(?:bearer|token|basic|api-?key|bot) (?=\S)""").match(text, start):
        return value_at(text, scheme.end(), is_generated)
    if is_sure and (kind == "password" or (kind == "secret" and is_variable)):
        return value_at(text, start, is_literal)
    if kind == "key" and name.lower() not in ("key", "keys"):
        return value_at(text, start, is_generated if is_variable else is_long_and_generated)
    return value_at(text, start, _test_in_prose(kind) if kind == "key" else is_mixed)


def _said(text: str, end: int, before: str, kind: Kind) -> Span | None:
    """Return the credential that a sentence gives after its label."""
    if compiled(_OF_SOMETHING_ELSE).search(before):
        return None
    if (said := compiled(_SAID).match(text, end)) and not compiled(_ID_WORD).search(said.group()):
        test = _test_in_prose(kind)
        # In quotes any words are a password, and so is a long number that no unit follows.
        if kind == "password" and compiled(r"""["'“‘]|\d{6,}(?:\.?$|[.,]\s|\n)""").match(text, said.end()):
            test = is_literal
        if span := value_at(text, said.end(), test):
            return span
    if beside := compiled(rf"""{_CLOSED}(?:,(?! "))?\s{{1,9}}+[(\[]?(?![a-z_]{{3,20}}=[^=])""").match(
        text, end
    ):
        test = is_mixed if kind == "password" else is_long_and_generated
        if span := value_at(text, beside.end(), _test_in_prose(kind) if kind == "key" else test):
            return span
    later = compiled(
        rf"""{_CLOSED}[,:]?(?:\s{{1,9}}[\w'(),:/-]{{1,15}}+){{0,8}}?\s{{1,9}}(?:```\w*\s+)?(?=[^\s]{{16}})"""
    )
    if kind != "key" and (gap := later.match(text, end)) and not compiled(_ID_WORD).search(gap.group()):
        return value_at(text, gap.end(), _is_surely_a_credential)
    return None


def _said_first(text: str, label: int, kind: Kind) -> Iterator[Span]:
    """Yield the credential in "Use … as the password"."""
    start = max(0, label - 4 * _BEHIND)
    if not compiled(r" (?:as|is) (?:the|our|its|your|an?) ").search(text, max(0, label - _BEHIND), label):
        return
    found = compiled(_VALUE_BEFORE).search(text, start, label)
    if found and (is_mixed if kind == "password" else is_long_and_generated)(found["value"]):
        yield found.span("value")


def _test_in_prose(kind: Kind) -> Test:
    if kind == "key":
        return lambda value: (
            is_long_and_generated(value) and not (value.count("-") == 4 and may_be_an_id(value))
        )
    return is_mixed if kind == "password" else is_generated


def _is_surely_a_credential(value: str) -> bool:
    """Return whether a value is a credential even at some distance from its label."""
    is_one_word = bool(compiled(r"[\w+/=-]+").fullmatch(value))
    is_of_both_cases = not value.islower() and not value.isupper()
    return is_one_word and is_of_both_cases and is_long_and_generated(value) and not may_be_an_id(value)
