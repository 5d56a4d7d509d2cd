"""Keeping each bound value under a server's limit for one field of a request."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from clickhouse_connect.driver.binding import format_bind_value

MAX_FIELD_BYTES = 131_072  # the default of http_max_field_value_size

_ARRAY = re.compile(r"\{(\w+):(Array\([^{}]*\))\}")


def split_long_arrays(sql: str, parameters: Mapping[str, Any] | None) -> tuple[str, dict[str, Any]]:
    """An array that is too long is bound in pieces, which the statement joins into one constant again."""
    values = dict(parameters or {})
    for name, sql_type in dict(_ARRAY.findall(sql)).items():
        pieces = _pieces(values[name])
        if len(pieces) > 1:
            named = {f"{name}_{place}": piece for place, piece in enumerate(pieces)}
            joined = ", ".join(f"{{{piece}:{sql_type}}}" for piece in named)
            sql = sql.replace(f"{{{name}:{sql_type}}}", f"arrayConcat({joined})")
            del values[name]
            values |= named
    return sql, values


def _pieces(items: Sequence[Any]) -> list[Sequence[Any]]:
    if len(items) < 2 or len(format_bind_value(items).encode()) < MAX_FIELD_BYTES:
        return [items]
    return _pieces(items[: len(items) // 2]) + _pieces(items[len(items) // 2 :])
