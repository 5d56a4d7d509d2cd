"""Reading settings from their three sources, with errors that name the setting and its source."""

import codecs
import difflib
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import EnvSettingsSource, SettingsError

from rumline_core.errors import InputError
from rumline_core.settings.budgets import Budget
from rumline_core.settings.model import AppSettings, Limits, NameSettings, Settings
from rumline_core.text import quoted

DEFAULT_FILE = Path("rumline.toml")
# These belong to other commands, or to a deployment's own files, which may share the server's environment.
_OTHER_VARIABLES = ("CONFIG", "URL", "CHROMIUM", "LIGHTHOUSE", "PAIR_RECORD", "RELEASE")
_OTHER_PREFIXES = ("TEST_", "GATE_")
_SECRETS = ("admin_token", "read_token", "push_token", "clickhouse", "clickhouse_password", "notify")
_TABLES = ("APPS", "LIMITS", "T_MS")
_PATHS = ("data_dir", "geoip_file", "clickhouse_ca_file")


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    if config is None and os.environ.get("RUMLINE_CONFIG"):
        config = Path(os.environ["RUMLINE_CONFIG"])
    if config is None and DEFAULT_FILE.exists():
        config = DEFAULT_FILE
    sources = {
        "the command line": {name: value for name, value in flags.items() if value is not None},
        "the environment": _from_environment(),
        str(config): _from_file(config) if config else {},
    }
    merged: dict[str, Any] = {}
    for values in reversed(sources.values()):
        merged = _merge(merged, values)
    try:
        return Settings(**merged)
    except ValidationError as error:
        raise InputError(_explain(error, sources)) from None


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, also as Windows editors save it."""
    try:
        raw = path.read_bytes()
        utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = raw.decode("utf-16" if utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"cannot read {path}: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}{_pasted_characters(text, error)}") from None


def _pasted_characters(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Text from a web page or a word processor can have characters that look right and are not."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if character.isascii() or character.isalnum():
        return ""
    name = unicodedata.name(character, "character").lower()
    return f"; replace the {name} there with a plain space or quote"


def _from_file(path: Path) -> dict[str, Any]:
    values = read_toml(path)
    for name in values:
        # BaseSettings would take these as its own options.
        if name.startswith("_"):
            raise InputError(f"unknown setting {name} in {path}")
    for name in _PATHS:
        if isinstance(values.get(name), str):
            values[name] = path.parent / Path(values[name]).expanduser()
    return values


def _from_environment() -> dict[str, Any]:
    known = [name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        name = variable.removeprefix("RUMLINE_")
        if name == variable or name in _OTHER_VARIABLES or name.startswith(_OTHER_PREFIXES):
            continue
        setting, _, below = name.upper().partition("__")
        if setting not in (_TABLES if below else known):
            candidates = [*known, *(f"LIMITS__{limit.upper()}" for limit in Limits.model_fields)]
            hint = _suggestion(variable, (f"RUMLINE_{candidate}" for candidate in candidates), cutoff=0.85)
            raise InputError(f"unknown setting {variable} in the environment{hint}")
    try:
        return EnvSettingsSource(Settings)()
    except SettingsError as error:
        raise InputError(
            f"bad setting in the environment, where a table, or a list inside one, must be JSON: {error}"
        ) from None


def _merge(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for name, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = _merge(merged[name], value) if both_tables else value
    return merged


def _suggestion(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    close = difflib.get_close_matches(name, list(known), n=1, cutoff=cutoff)
    return f"; did you mean {close[0]}?" if close else ""


def _hint(path: list[str]) -> str:
    """For a key that its table does not have: where it belongs, or else a similar key of that table."""
    key, table = path[-1], ".".join(path[:-1])
    app = path[1] if path[0] == "apps" and len(path) > 2 else "NAME"
    places = {
        f"under [apps.{app}]": AppSettings.model_fields,
        "at the top, before any table": Settings.model_fields,
        "under [limits]": Limits.model_fields,
    }
    if place := next((place for place, fields in places.items() if key in fields), None):
        return f"; {key} belongs {place}"
    if path[0] == "apps":
        return _suggestion(key, (NameSettings if path[2:3] == ["names"] else AppSettings).model_fields)
    limits = (f"limits.{limit}" for limit in Limits.model_fields)
    return _suggestion(f"{table}.{key}" if table else key, [*Settings.model_fields, *limits])


def _depth(values: Any, path: list[str]) -> int:
    """How much of the path a source holds."""
    return (
        1 + _depth(values[path[0]], path[1:])
        if path and isinstance(values, dict) and path[0] in values
        else 0
    )


def _explain(error: ValidationError, sources: dict[str, dict[str, Any]]) -> str:
    problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ")
    path = [part for part in problem["loc"] if isinstance(part, str) and part != "[key]"]
    if not path:
        return f"bad settings: {reason}"
    source = max(sources, key=lambda source: _depth(sources[source], path))
    path = path[: _depth(sources[source], path)] or path
    name = ".".join(path)
    if source == "the environment":
        source += f" (RUMLINE_{'__'.join(path).upper()})"
    elif source == "the command line":
        source += f" (--{name.replace('_', '-')})"
    hint = _hint(path)
    match problem["loc"]:
        case ("apps", app, "budgets", int(place), *key):
            name = ".".join([f"apps.{app}.budgets[{place + 1}]", *map(str, key)])
            if key:
                hint = _suggestion(str(key[0]), Budget.model_fields) or _hint([*path, str(key[0])])
    if problem["type"] == "extra_forbidden":
        return f"unknown setting {name} in {source}{hint}"
    # A table is not shown either: a key that was meant for the table before it may be a secret.
    hidden = path[0] in _SECRETS or "notify" in problem["loc"] or isinstance(problem["input"], dict)
    shown = "" if hidden else f" = {quoted(problem['input'])}"
    if problem["type"] in ("float_type", "int_type") and isinstance(problem["input"], str):
        reason += ", without quotes or a unit"
    return f"bad setting {name}{shown} in {source}: {reason[0].lower()}{reason[1:]}"
