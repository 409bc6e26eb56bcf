"""Reads and edits an agent's JSON or TOML settings file, and keeps all else that it holds."""

import codecs
import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import unified_diff
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Item, Whitespace
from tomlkit.items import Table as TomlTable

from decisis.readers.decoding import decode
from decisis.records.errors import DecisisError, InputError, cause

Table = dict[str, Any]
_CUT = "\0"
"""Marks where a table was removed. No text that `read` returns holds this character."""


@dataclass(frozen=True)
class FileEdit:
    """A planned change to one file. `before` or `after` is None where the file does not exist."""

    path: Path
    ref: str
    before: str | None
    after: str | None

    @property
    def diff(self) -> str:
        """The change as a unified diff."""
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        source, target = (self.ref if text is not None else "/dev/null" for text in (self.before, self.after))
        return "\n".join(unified_diff(old, new, source, target, lineterm=""))

    def apply(self) -> None:
        """Replace or remove the file, keeping its line ends and byte order mark. Raises DecisisError."""
        path = self.path.resolve()  # A link to a shared file stays a link.
        try:
            if self.after is None:
                self.path.unlink()
                self._remove_empty_folders()
                return
            old = path.read_bytes() if path.exists() else b""
            text = self.after.replace("\n", "\r\n") if b"\r\n" in old else self.after
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".{path.name}.decisis")
            try:
                draft.touch(mode=path.stat().st_mode if path.exists() else 0o666)
                draft.write_bytes(text.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8"))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise DecisisError(f"Cannot write {self.ref}: {cause(error)}.") from error

    def _remove_empty_folders(self) -> None:
        for folder in self.path.parents[: self.ref.count("/")]:
            if folder.is_symlink() or any(folder.iterdir()):
                return
            folder.rmdir()


def read(root: Path, ref: str) -> str | None:
    """Return the text of the file `ref` under `root`, or None if there is none. Raises InputError."""
    try:
        return decode((root / ref).read_bytes(), ref)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read {ref}: {cause(error)}.") from error


def edited(root: Path, ref: str, change: Callable[[Table], None]) -> FileEdit:
    """Return the edit that `change` makes to a file's settings, written as JSON. Raises InputError.

    A file that the change leaves empty is removed, and one that it leaves the same is not touched.
    """
    before = read(root, ref)
    settings = parsed(before, ref)
    try:
        change(settings)
    except (AttributeError, TypeError) as error:
        raise InputError(f"{ref} is not laid out as that agent expects, so it was left alone.") from error
    if settings == parsed(before, ref):
        return FileEdit(root / ref, ref, before, before)
    return FileEdit(root / ref, ref, before, _as_json(settings, like=before or ""))


def with_entry(root: Path, ref: str, key: str, entry: Table | None) -> FileEdit:
    """Return the edit that sets `decisis` in the table `key` to `entry`, or with None removes it.

    Raises InputError if the file cannot be understood, or cannot be edited without changing something else.
    """

    def change(settings: Table) -> None:
        if entry:
            settings.setdefault(key, {})["decisis"] = entry
        elif settings.get(key, {}).pop("decisis", None) is not None and not settings[key]:
            del settings[key]

    edit = edited(root, ref, change)
    if not ref.endswith(".toml") or edit.after == edit.before:
        return edit
    # `edit.after` holds the wanted settings as JSON. The TOML is read back and compared with them, because
    # tomlkit can move a dotted key into another table without saying so.
    with suppress(InputError, TOMLKitError):
        before = edit.before or ""
        text = _toml_with_entry(before, key, entry) if entry else _toml_without_entry(before, key)
        got, wanted = (json.loads(each or "{}") for each in (_as_json(parsed(text, ref)), edit.after))
        if {key: {}} | got == {key: {}} | wanted:
            return replace(edit, after=text or None)
    raise InputError(
        f"{ref} cannot be changed safely as it is laid out", remedy=f"edit [{key}.decisis] in it yourself."
    )


def _toml_with_entry(text: str, key: str, entry: Table) -> str:
    """Update our entry where it is, or else add it."""
    document = tomlkit.parse(text)
    servers = document.get(key, {})
    if isinstance(old := servers.get("decisis"), dict):
        for name, value in entry.items():
            if old.get(name) != value:
                document[key]["decisis"][name] = value
    elif old is not None or isinstance(servers, InlineTable):
        inline = tomlkit.inline_table()
        inline.update(entry)
        servers["decisis"] = inline
    else:
        # Only at the end does a new table take no keys or comments from what follows it.
        table = tomlkit.dumps({key: {"decisis": entry}})
        return f"{text}\n{table}" if text else table
    return document.as_string()


def _toml_without_entry(text: str, key: str) -> str:
    """Remove our entry, with the line break that `_toml_with_entry` put before it."""
    document = tomlkit.parse(text)
    for name, servers in document.body:
        if name is None or name.key != key:
            continue
        if isinstance(servers, InlineTable):
            del servers["decisis"]
        elif isinstance(servers, TomlTable):
            _cut_entry(servers)
    return re.sub(rf"(?<=\n)\n{_CUT}|\n{_CUT}\Z|{_CUT}", "", document.as_string())


def _cut_entry(servers: TomlTable) -> None:
    """Take our entry out of the table, and leave `_CUT` where it had a header.

    `del` would also drop the comments above the next header, which tomlkit counts as part of our table.
    """
    body = servers.value.body
    for position, (name, item) in enumerate(body):
        if name is not None and name.key == "decisis":
            has_header = isinstance(item, TomlTable) and not name.is_dotted()
            body[position] = None, Whitespace(_CUT + _trailing_comments(item) if has_header else "")


def _trailing_comments(item: Item) -> str:
    """Return the comments and blank lines that follow a table's last value."""
    text = ""
    for name, each in reversed(item.value.body) if isinstance(item, TomlTable) else ():
        if name is not None:
            return _trailing_comments(each) + text
        text = each.as_string() + text
    return text


def parsed(text: str | None, ref: str) -> Table:
    """Return the settings in the text, as TOML if `ref` ends in .toml, else as JSON. Raises InputError."""
    try:
        found = (
            tomllib.loads(text or "") if ref.endswith(".toml") else json.loads((text or "").strip() or "{}")
        )
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{ref} cannot be read ({error})", remedy="mend it first. Nothing was changed."
        ) from error
    if not isinstance(found, dict):
        raise InputError(f"{ref} does not hold an object", remedy="mend it first. Nothing was changed.")
    return found


def _as_json(settings: Table, like: str = "") -> str | None:
    """Return the settings as JSON that is indented as `like` is, or None if they are empty."""
    indent = re.search(r"^[ \t]+", like, re.M)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False, default=str)
    return f"{text}\n" if settings else None
