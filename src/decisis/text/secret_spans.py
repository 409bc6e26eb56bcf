"""Finds where a value starts and ends, in quotes or without."""

from collections.abc import Callable

from decisis.text.secret_values import compiled

Span = tuple[int, int]
Test = Callable[[str], bool]

JUDGED = 80
"""So many characters of a value are tested, which keeps the time linear."""

_QUOTED = (
    r"""\\"(?P<a>[^\n"\\]{1,4000})\\"|"{1,3}(?P<b>(?:[^\n"\\]|\\.){1,4000}+)"|'{1,3}(?P<c>[^\n']{1,4000})'(?!\w)"""
    r"|`(?P<d>[^\n`]{1,4000})`|[“‘«](?P<e>[^\n”’»]{1,500})[”’»]|\*\*(?P<f>[^\s*]{1,500})\*\*"
)
# Besides a space, a value ends at a link's target, a closing tag or the end of a string.
_BARE = r"""(?!\]\(|</[a-zA-Z]{2}|\\n[A-Za-z_]{3,40}[=:]|["'],["'])[^\s`。，、\ue000-\uf8ff]"""
_NEXT_FIELD = (
    r"[;&,](?:(?:[A-Z]?[a-z]{3,20}+[_ ]?){1,4}|(?:[Uu]ser |[a-z]{3,20}+_)?(?:[Ii]d|db)"
    r"|[A-Z_]{3,40}+|User ID)="
)
_AFTER_A_VALUE = ".,;:)]}>\"'\\"


def value_at(text: str, start: int, test: Test) -> Span | None:
    """Return where the value that starts here lies, without its quotes, if it passes the test."""
    if text.startswith(('{"', '["'), start):
        return value_at(text, start + 1, test) if text[start] == "[" else None
    if quoted := compiled(_QUOTED).match(text, start):
        span = quoted.span(quoted.lastgroup or 0)
        return span if test(text[span[0] : span[1]][:JUDGED]) else None
    if text.startswith(('"', "'"), start):
        start += 1
    # In a query or a connection string, it also ends where the next field starts.
    character = rf"(?:(?!{_NEXT_FIELD}){_BARE})" if text[start - 1 : start] == "=" else f"(?:{_BARE})"
    opening = compiled(rf"{character}{{1,{JUDGED}}}+").match(text, start)
    if not opening or not test(opening.group().rstrip(_AFTER_A_VALUE)):
        return None
    whole = compiled(rf"{character}++").match(text, start) or opening
    return start, start + len(whole.group().rstrip(_AFTER_A_VALUE))
