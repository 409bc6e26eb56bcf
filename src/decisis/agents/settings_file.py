"""One settings file, changed without disturbing what else it holds."""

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

from decisis.readers.decoding import decode
from decisis.records.errors import DecisisError, InputError, cause

Table = dict[str, Any]


@dataclass(frozen=True)
class FileEdit:
    """A text of None means that there is no such file."""

    path: Path
    ref: str
    before: str | None
    after: str | None

    @property
    def diff(self) -> str:
        old, new = ((text or "").splitlines() for text in (self.before, self.after))
        source, target = (self.ref if text is not None else "/dev/null" for text in (self.before, self.after))
        return "\n".join(unified_diff(old, new, source, target, lineterm=""))

    def apply(self) -> None:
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
                draft.write_bytes(codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + text.encode())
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
    try:
        return decode((root / ref).read_bytes(), ref)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"Cannot read {ref}: {cause(error)}.") from error


def edited(root: Path, ref: str, change: Callable[[Table], None]) -> FileEdit:
    """A file that the change leaves empty is removed, and one that it leaves the same is not touched."""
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
    """Set `decisis` in the table `key`, or with None remove it."""

    def change(settings: Table) -> None:
        if entry:
            settings.setdefault(key, {})["decisis"] = entry
        elif settings.get(key, {}).pop("decisis", None) is not None and not settings[key]:
            del settings[key]

    edit = edited(root, ref, change)
    if not ref.endswith(".toml") or edit.after == edit.before:
        return edit
    # TOML is changed as text, which keeps its comments, and is then read back to prove the change.
    ours = rf"\n?^\[{key}\.decisis(?:\.[^\]\n]+)?\].*\n?(?:[ \t]*[^\s\[#].*\n?)*"
    text = re.sub(ours, "", edit.before or "", flags=re.M).strip("\n")
    if entry:
        text += f"\n\n[{key}.decisis]" + "".join(
            f"\n{name} = {_toml(value)}" for name, value in entry.items()
        )
    with suppress(InputError):
        got, wanted = (json.loads(each or "{}") for each in (_as_json(parsed(text, ref)), edit.after))
        if {key: {}} | got == {key: {}} | wanted:
            return replace(edit, after=text.strip("\n") + "\n" if text.strip() else None)
    raise InputError(
        f"{ref} cannot be changed safely as it is laid out", remedy=f"edit [{key}.decisis] in it yourself."
    )


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(name)} = {_toml(each)}" for name, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def parsed(text: str | None, ref: str) -> Table:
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
    indent = re.search(r"^[ \t]+", like, re.M)
    text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False, default=str)
    return f"{text}\n" if settings else None
