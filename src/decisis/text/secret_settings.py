"""Finds the credential that a label is given: in a setting, a flag, a name and value pair or a table."""

from collections.abc import Iterator

from decisis.text.secret_labels import Kind, Label, find_labels
from decisis.text.secret_spans import JUDGED, Span, Test, value_at
from decisis.text.secret_values import (
    compiled,
    is_chosen,
    is_generated,
    is_key,
    is_literal,
    is_long_and_generated,
    is_mixed,
)

CLOSED = r"""\\?["'`*\]]{0,3}"""
_ASSIGNED = (
    rf"{CLOSED}(?:: ?&?(?:str|[Ss]tring)(?= ?=))?[ \t]{{0,40}}"
    r"(?:=>(?!=)|[:?]=|=(?!=[ =])|:(?!:)|：)(?:\*\*(?= ))?[ \t]{0,40}"
)
_PAIRED = (
    # A second field, as in a Kubernetes `env` list; an argument; an XML element; a block scalar.
    rf"{CLOSED}\s{{0,9}}(?:[,{{]\s{{0,40}}|\s{{0,40}}(?:> {{1,40}})?)"
    r"""["']?(?i:(?:parameter)?value|default)["']? {0,9}[:=] {0,9}"""
    r"""|["']? --(?:value|body|secret-string)[ =]"""
    r"""|(?:["'], ?|\()(?=["'])|["']?>(?:\s{0,40}<value>)?(?=[^\s<]{1,500}</)|: ?[|>]-?\n[ \t]{1,40}"""
)

TEST_OF_KIND: dict[Kind, Test] = {
    "password": is_chosen,
    "secret": is_mixed,
    "token": is_generated,
    "key": is_key,
}
"""What a value must pass where a plain word could stand as well, as in a sentence or a table."""


def in_setting(text: str, label: Label) -> Span | None:
    """Return the credential that a setting or a flag is given."""
    if not (found := _value_start(text, label)):
        return None
    start, is_sure = found
    if scheme := compiled(r"""(?i)["']?(?:bearer|token|basic|api-?key|bot) (?=\S)""").match(text, start):
        return value_at(text, scheme.end(), is_generated)
    # In `["password", "address_line1"]`, the next string is another name.
    is_listed = not is_sure and label.kind != "key" and "," in text[label.end : start]
    return value_at(text, start, is_mixed if is_listed else _test_of_setting(label, is_sure))


def _test_of_setting(label: Label, is_sure: bool) -> Test:
    name = label.name.lower()
    if label.kind == "password":
        return is_literal if is_sure else is_chosen
    if label.kind == "key":
        return (
            is_key
            if name in ("key", "keys")
            else is_generated
            if _is_variable(label)
            else is_long_and_generated
        )
    if label.kind == "token" and name in ("token", "tokens"):
        # Coins, parsers and style sheets have tokens too, such as `ERC1155` or `blue500`.
        return lambda value: (is_generated if compiled(r"[A-Za-z]+\d+").fullmatch(value) else is_mixed)(value)
    if is_sure and _is_variable(label) and not name.endswith("s"):
        # The tokens of a language model are counted.
        return lambda value: (
            is_literal(value) and not (name.endswith("token") and value.isdigit() and len(value) < 8)
        )
    # `existingSecret: db-creds-v2` names the place where one is kept.
    if name.endswith(("secret", "s")):
        return is_mixed
    return lambda value: is_chosen(value) or (is_sure and value.isdigit() and len(value) >= 8)


def _is_variable(label: Label) -> bool:
    return label.name.isupper() and len(label.name) > 3


def _value_start(text: str, label: Label) -> tuple[int, bool] | None:
    """Return where a label's value starts, and whether even a plain word there is surely its value."""
    if paired := compiled(_PAIRED).match(text, label.end):
        # A string in a list or a call may be no more than a name.
        return paired.end(), paired.group().strip("\"', (") != ""
    if sign := compiled(_ASSIGNED).match(text, label.end):
        rest = text[sign.end() : sign.end() + JUDGED].partition("\n")[0]
        if rest.startswith(('"', "'", '\\"')) or (sign.group() == "=" and not rest.startswith("=")):
            return sign.end(), True
        # "Password: rotate it monthly" is prose, and `password = other` may be code.
        is_alone = not label.name.istitle() and not label.before.rpartition("\n")[2].strip(" \t->")
        is_last_word = bool(compiled(r"\S*[^\s,;.](?: +#.*)?\s*").fullmatch(rest))
        return sign.end(), is_last_word and (is_alone or _is_variable(label))
    is_flag = compiled(r"--.*|-.-*[a-z][a-z-]*").fullmatch(label.name)
    is_set = _is_variable(label) and label.before.endswith(("ENV ", "ARG ", "setx ", "setenv "))
    if (is_flag or is_set) and (gap := compiled(r"[ \t]{1,9}(?:\\\n[ \t]{0,40})?").match(text, label.end)):
        # "Pass --password when asked" names the flag, and gives it no value.
        is_given = compiled(r"""["']|[^\s.]+(?: +-|`|$)""").match(text[gap.end() : gap.end() + JUDGED])
        return gap.end(), is_set or bool(is_given)
    return None


def before_names(text: str) -> Iterator[Span]:
    """Yield each credential in a name and value pair that gives the value first."""
    regex = (
        r"""(?i)\bvalue["']? {0,9}[:=] {0,9}(?P<value>\S{1,500}+)\s{1,40}"""
        r"""["']?(?:name|key)["']? {0,9}[:=] {0,9}["']?(?P<name>[\w.-]{1,60})"""
    )
    for pair in compiled(regex).finditer(text):
        labels = (label for label in find_labels(pair["name"]) if label.end == len(pair["name"]))
        spans = (value_at(text, pair.start("value"), _test_of_setting(each, True)) for each in labels)
        yield from filter(None, spans)


def in_tables(text: str) -> Iterator[Span]:
    """Yield each credential in a cell below or beside a cell that is a label."""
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
        for number, cell in enumerate(cells):
            kind = (columns[number] if number < len(columns) else None) or (number and above[number - 1])
            if kind and len(words := cell.group().split()) == 1:
                start = cell.start() + cell.group().index(words[0])
                if span := value_at(words[0], 0, TEST_OF_KIND[kind]):
                    yield start + span[0], start + span[1]


def _heading(cell: str) -> Kind | None:
    name = cell.strip(" \t*`:").partition(" (")[0].rstrip("`*")
    labels = find_labels(name) if len(name) <= 60 else []
    return labels[-1].kind if labels and labels[-1].end == len(name) else None
