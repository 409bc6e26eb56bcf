"""Finds the credentials in sentences: right after a label, or anywhere near one if they look random."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from decisis.text.secret_labels import Label
from decisis.text.secret_settings import CLOSED, TEST_OF_KIND
from decisis.text.secret_spans import Span, value_at
from decisis.text.secret_values import (
    compiled,
    is_chosen,
    is_key,
    is_literal,
    is_long_and_generated,
    is_surely_a_key,
    is_surely_a_password,
)

_SAID = (
    rf"{CLOSED}(?: \([^()\n]{{1,40}}\)| (?:for|of|to|on|in|at|that|we|used)(?: [\w.@'`/-]{{1,40}}){{1,6}}?)?"
    r"(?:,?\s(?:is|are|was|will be|should be|must be|becomes|remains|stays|reads|equals|to|as|[-–—→]|->)"
    r"(?: (?:now|still|always|currently|just|been|set|changed|reset|rotated|to)){0,3}:?|:| =)\s{1,9}"
)
_BESIDE = rf"""{CLOSED}(?:,(?! "))?\s{{1,9}}+[(\[]?(?![a-z_]{{3,20}}=[^=])(?=\S{{6}})"""
_AS_THE = r" (?:as|is) (?:the|our|its|your|an?)(?: [\w-]{1,20}){0,2} \Z"
_OF_SOMETHING_ELSE = (
    r"(?i)\b(?:id|identifier|hash|commit|fingerprint|thumbprint|checksum|digest|name|length|lifetime|ttl|size"
    r"|limit|age|cost) (?:of|for|that|which|per)\b[^.,;:\n]*\Z"
)
_ID_WORD = (
    r"(?i:(?<![a-z])(?:[sgu]{0,2}ids?|hash(?:es)?|commit|sha\d*|md5|etag|fingerprint|checksum|digest|address"
    r"|named?|called|public|nonce|version|revision|issuer|manager|provider|policy)(?![a-z]))|I[dD]\b"
)
# A word with a digit or an inner capital, without the user's name before it. Links and settings are left out.
_LETTER = r"[!#-&(-_a-{}~]"
_WORD = (
    rf"(?<!{_LETTER})(?={_LETTER}{{0,40}}?(?:\d|[a-z][A-Z]))(?!{_LETTER}{{0,200}}?(?:://|\]\(|[a-z]{{4}}\())"
    rf"[(\[>]?+(?![\w.-]{{1,40}}=[^=\s.,])(?:[a-z][a-z\d_.@-]{{1,30}}[:%])?(?P<value>{_LETTER}{{8,}}+)"
)
_END_OF_A_THOUGHT = r"""[.!?]\s|[。{}]|(?<!:)\n *\n|\n[ \t]*(?:[-*#|]|["']?[\w.-]+["']? ?[:=])"""
# How far a word may stand from its label. Most keys are no credential, so that label reaches less far.
_AFTER, _AFTER_A_KEY, _BEFORE = 80, 20, 50


def after_label(text: str, label: Label) -> Span | None:
    """Return the credential in "the password for staging is …" or "with the API key …"."""
    # In a sentence, "review-pass" and its like are no passwords.
    kind = "token" if label.name.endswith("-pass") else label.kind
    span = None
    if (said := compiled(_SAID).match(text, label.end)) and not compiled(_ID_WORD).search(said.group()):
        # In quotes any words are a password, and so is a long number that no unit follows.
        is_sure = kind == "password" and compiled(r"""["'“‘]|\d{6,}(?:\.?$|[.,]\s|\n)""").match(
            text, said.end()
        )
        span = value_at(text, said.end(), is_literal if is_sure else TEST_OF_KIND[kind])
    if not span and (beside := compiled(_BESIDE).match(text, label.end)):
        test = is_chosen if kind == "password" else is_key if kind == "key" else is_long_and_generated
        span = value_at(text, beside.end(), test)
    return span if span and not compiled(_OF_SOMETHING_ELSE).search(label.before) else None


def before_label(text: str, label: Label) -> Span | None:
    """Return the credential in "use … as the admin password"."""
    link = compiled(_AS_THE).search(label.before)
    # In "… is the password hasher", the label is part of another noun.
    if not link or not compiled(r"[^\w ]|$| (?:for|when|in|on|to|and)\b").match(text, label.end):
        return None
    end = label.start - len(link.group())
    word = compiled(r"\s").split(text[max(0, end - 200) : end])[-1]
    return (
        value_at(text, end - len(word), is_chosen if label.kind == "password" else is_key) if word else None
    )


def near_labels(text: str, labels: Sequence[Label]) -> Iterator[Span]:
    """Yield each word that looks like nothing but a credential, and shares a sentence with a label."""
    ends = [label.end for label in labels]
    for word in compiled(_WORD).finditer(text) if labels else ():
        at = bisect_right(ends, word.start())
        for label in labels[max(0, at - 2) : at + 2]:
            if _belongs_to(label, text, *word.span()) and (
                span := _credential(text, word.start("value"), label)
            ):
                yield span
                break


def _belongs_to(label: Label, text: str, start: int, end: int) -> bool:
    """Return whether a label may speak of the word that lies here, and nothing calls that word an id."""
    if 0 <= start - label.end <= (_AFTER_A_KEY if label.kind == "key" and not _is_a_login(label) else _AFTER):
        lead = between = text[label.end : start]
    elif 0 <= label.start - end <= _BEFORE and "\n" not in text[end : label.start] and label.kind != "key":
        lead, between = text[max(0, start - 20) : label.start], text[end - 1 : label.end + 1]
    else:
        return False
    return not (
        compiled(_END_OF_A_THOUGHT).search(between)
        or compiled(_ID_WORD).search(lead)
        or compiled(_ID_WORD).match(text, label.end + 1)
        or compiled(_OF_SOMETHING_ELSE).search(label.before)
    )


def _is_a_login(label: Label) -> bool:
    return label.name.lower().removesuffix("s").endswith(("cred", "credential", "login", "auth"))


def _credential(text: str, start: int, label: Label) -> Span | None:
    may_be_chosen = label.kind == "password" or _is_a_login(label)
    return value_at(text, start, is_surely_a_password if may_be_chosen else is_surely_a_key)
