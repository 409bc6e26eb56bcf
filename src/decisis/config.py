"""Reads the settings from `config.toml` and the environment. The defaults need no configuration."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from decisis.models.files import ModelFiles
from decisis.records.errors import InputError, cause

FILE = "config.toml"

_SWITCH = {"1": True, "true": True, "yes": True, "on": True} | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
_STATUSES = ("live", "proposed", "rejected", "retired", "superseded")
_SETTINGS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "guided_mode": (lambda value: isinstance(value, bool), "true or false"),
    "sample_rate": (lambda value: type(value) in (int, float) and 0 <= value <= 1, "a number from 0 to 1"),
    "investigations_per_hour": (
        lambda value: type(value) is int and value >= 0,
        "a whole number, or 0 for no limit",
    ),
    "statuses": (
        lambda value: isinstance(value, dict),
        f"a table that gives each word one of: {', '.join(_STATUSES)}",
    ),
    "tools": (
        lambda value: isinstance(value, list) and all(map(_is_tool, value)),
        "`[[tools]]` tables with a `name` and a `job`, "
        "and perhaps lists of `aliases` and of tools that it `lives_with`",
    ),
}


@dataclass(frozen=True)
class Settings:
    """A project's settings. Anyone can edit `.decisis/config.toml`, so it holds no path, URL or key."""

    guided_mode: bool = True
    sample_rate: float = 1.0
    investigations_per_hour: int | None = None
    tools: Sequence[Mapping[str, Any]] = ()
    """The team's additions to the catalogue."""
    analyzer: str = "local"
    """`local` or `llm`. Only the environment sets it, since `llm` sends the graph away."""

    @classmethod
    def load(cls, folder: Path, environment: Mapping[str, str] = os.environ) -> "Settings":
        """Read the folder's `config.toml`, and let the environment override it. Raises InputError."""
        settings = cls(**{key: value for key, value in _read(folder / FILE).items() if key != "statuses"})
        for name in ("BICAMERAL_GUIDED_MODE", "DECISIS_GUIDED_MODE"):
            settings = replace(settings, guided_mode=_switch(environment, name, settings.guided_mode))
        for key in ("sample_rate", "investigations_per_hour"):
            if given := environment.get(name := f"DECISIS_{key.upper()}", "").strip():
                settings = replace(settings, **{key: _number(name, key, given)})
        if (analyzer := environment.get("DECISIS_ANALYZER") or "local") not in ("local", "llm"):
            raise InputError(f"DECISIS_ANALYZER must be local or llm, not {analyzer!r}.")
        return replace(settings, analyzer=analyzer)


def team_statuses(folder: Path) -> dict[str, Any]:
    """Return the status that `config.toml` gives each of a team's words, in lower case. Raises InputError.

    Unlike the settings, they are read anew each time, since they are part of what the files mean.
    """
    return {word.strip().casefold(): each for word, each in _read(folder / FILE).get("statuses", {}).items()}


def model_files(environment: Mapping[str, str] = os.environ) -> ModelFiles:
    """Return where the models are kept, and whether and where they may be downloaded."""
    cache = cache_folder(environment)
    # As in Hugging Face's library, any value that does not mean yes means no.
    hub_offline = _SWITCH.get(environment.get("HF_HUB_OFFLINE", "").strip().lower(), False)
    offline = _switch(environment, "DECISIS_OFFLINE", hub_offline)
    return ModelFiles(
        folder=Path(environment.get("DECISIS_MODELS") or cache / "models").expanduser(),
        cache=cache,
        download=not offline,
        hub=environment.get("HF_ENDPOINT") or ModelFiles.hub,
    )


def cache_folder(environment: Mapping[str, str] = os.environ) -> Path:
    """Return the folder of the user's cache: `DECISIS_CACHE`, or the platform's usual one."""
    if chosen := environment.get("DECISIS_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("decisis", appauthor=False)


def _is_tool(table: Any) -> bool:
    if not isinstance(table, dict) or not table.keys() <= {"name", "job", "aliases", "lives_with"}:
        return False
    lists = [table.get(key, []) for key in ("aliases", "lives_with")]
    return all(isinstance(each, list) for each in lists) and all(
        isinstance(text, str) and text.strip()
        for text in (table.get("name"), table.get("job"), *lists[0], *lists[1])
    )


def _number(name: str, key: str, given: str) -> Any:
    is_valid, wanted = _SETTINGS[key]
    with suppress(ValueError):
        if is_valid(value := int(given) if given.isdigit() else float(given)):
            return value
    raise InputError(f"{name} must be {wanted}, not {given!r}.")


def _switch(environment: Mapping[str, str], name: str, default: bool) -> bool:
    value = environment.get(name, "").strip().lower()
    if value and value not in _SWITCH:
        raise InputError(f"{name} must be 0 or 1, not {environment[name]!r}.")
    return _SWITCH.get(value, default)


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    import tomllib

    try:
        found = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause(error)}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    for key, value in found.items():
        if key not in _SETTINGS:
            raise InputError(f"{path} sets {key!r}, which is not a setting.")
        is_valid, wanted = _SETTINGS[key]
        if not is_valid(value):
            tools = value if key == "tools" and isinstance(value, list) else []
            culprit = next((f", unlike {each!r}" for each in tools if not _is_tool(each)), "")
            raise InputError(f"{path}: {key} must be {wanted}{culprit}.")
    for word, status in found.get("statuses", {}).items():
        if status not in _STATUSES:
            raise InputError(
                f"{path}: [statuses] maps {word!r} to {status!r}",
                remedy=f"give it one of: {', '.join(_STATUSES)}.",
            )
    return found
