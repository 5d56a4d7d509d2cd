"""Tables in JSON and JSON Lines, and rows that a program holds."""

import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import chain
from operator import or_
from typing import Any

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.stats.samples import is_pandas_missing
from rumline_gate.tables.names import is_known
from rumline_gate.tables.numbers import is_number
from rumline_gate.tables.sheet import MISSING, Sheet

Row = dict[str, Any]  # by path

UNKNOWN_SHAPE = (
    'This JSON has no known shape: give rows such as {"commit": "a1b2c3d", "value": 12.5}, or the file of '
    "github-action-benchmark, hyperfine, pytest-benchmark, Google Benchmark, browsertime or Prometheus"
)
_FIELD, _ITEM = "\0", "\1"  # in a path, the steps into an object and into a list of objects
_SCALARS = frozenset({str, int, float, bool, type(None)})
_START = re.compile(
    r"\s*(?:(?://|#)[^\n]*\n\s*)*(?:window\.BENCHMARK_DATA\s*=\s*)?"
    r'(?=\{\s*(?:["\'}]|\w+:|$)|\[\s*(?:[\[\]{"]|$|(?:-?[0-9.eE+-]+|null|NaN)\s*[,\]]))'
)
_BETWEEN = re.compile(r"(?:[\s,;]+|(?://|#).*)*+")
_LAST_COMMA = re.compile(r".?,\s*[\]}]")


def read_documents(text: str, source: str) -> list[tuple[int, Any]]:
    """Each JSON value with its line; none if the text is not JSON. Numbers stay text: 2.10 is not 2.1."""
    if not (start := _START.match(text)):
        return []
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object)
    documents, at, line = [], start.end(), start[0].count("\n") + 1
    while at < len(text):
        try:
            document, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cause = "it is cut off" if error.pos >= len(text.rstrip()) else error.msg.removesuffix(" at")
            if _LAST_COMMA.match(text[: error.pos].rstrip()[-1:] + text[error.pos : error.pos + 200]):
                cause = "a comma stands before a closing bracket"
            raise InputError(
                f"{source}, line {error.lineno}, character {error.colno}: not valid JSON: {cause}"
            ) from None
        except RecursionError:
            raise InputError(f"{source}, line {line}: the JSON is nested too deeply") from None
        except InputError as error:
            raise InputError(f"{source}, from line {line}: {error}") from None
        documents.append((line, document))
        end = gap.end() if (gap := _BETWEEN.match(text, end)) else end
        line, at = line + text.count("\n", at, end), end
    return documents


def sheet_from_documents(documents: Sequence[tuple[int, Any]], source: str) -> Sheet:
    if len(documents) > 1:
        if isinstance(documents[0][1], list):
            lines = [line for line, _ in documents]
            records = _records([document for _, document in documents], source)
            if len(records) == len(lines) - 1:
                documents = list(zip(lines[1:], records, strict=True))
        return sheet_from_records(documents, source, "line")
    document = documents[0][1]
    if isinstance(document, dict):
        try:
            records = _rows(_without_pandas_index(document, source), "")
        except (InputError, RecursionError) as error:
            raise _unshaped(source, error) from None
    else:
        records = _records(document, source)
    return sheet_from_records(enumerate(records, 1), source, "record")


def sheet_from_records(records: Iterable[tuple[int, Any]], source: str, line_word: str) -> Sheet:
    rows: list[Row] = []
    lines: list[int] = []
    for line, record in records:
        if type(record) is dict and _SCALARS.issuperset(map(type, record.values())):
            rows.append(record)
            lines.append(line)
            continue
        try:
            found = _rows(record, "")
        except (InputError, RecursionError) as error:
            raise _unshaped(f"{source}, {line_word} {line}", error) from None
        rows += found
        lines += [line] * len(found)
    paths = list(dict.fromkeys(chain.from_iterable(rows)))
    if not paths:
        raise InputError(f"{source} has no rows")
    cells = [[_text(row.get(path)) for row in rows] for path in paths]
    is_nested = any(str(path).count(_FIELD) > 1 for path in paths)
    return Sheet(source, _names(list(map(str, paths))), cells, lines, line_word, is_nested=is_nested)


def _names(paths: list[str]) -> list[str]:
    """A field metrics.fcp is called fcp. Where names clash, a row's own field wins over its wrapper's."""
    ranks = defaultdict(list)
    for path in paths:
        ranks[path.rpartition(_FIELD)[2]].append((-path.count(_ITEM), path.count(_FIELD)))
    names = []
    for path in paths:
        leaf = path.rpartition(_FIELD)[2]
        best, *others = sorted(ranks[leaf])
        wins = best == (-path.count(_ITEM), path.count(_FIELD)) and best not in others
        dotted = path.replace(_ITEM, "").lstrip(_FIELD).replace(_FIELD, ".")
        names.append(_text(leaf if wins else dotted if dotted != leaf else f"outer.{leaf}") or "value")
    return names


def _object(pairs: list[tuple[str, Any]]) -> Row:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if fields[name] != value:
                raise InputError(f"an object has two values for {quoted(name)}")
    return fields


def _unshaped(place: str, error: Exception) -> InputError:
    return InputError(
        f"{place}: {error if isinstance(error, InputError) else 'the JSON is nested too deeply'}"
    )


def _records(items: list[Any], source: str) -> list[Any]:
    """An array of arrays starts with its header."""
    if (
        not items
        or not all(isinstance(item, list) for item in items)
        or not all(isinstance(name, str) for name in items[0])
    ):
        return items
    for number, item in enumerate(items[1:], 1):
        if len(item) != len(items[0]):
            raise InputError(
                f"{source}, record {number}: it has {len(item)} cells and the header {len(items[0])}"
            )
    return [dict(zip(items[0], item, strict=True)) for item in items[1:]]


def _without_pandas_index(document: Row, source: str) -> Any:
    """The layouts of pandas's `to_json` that are not plain records."""
    if isinstance(document.get("data"), list):
        if isinstance(document.get("columns"), list):
            return _records([document["columns"], *document["data"]], source)
        if "schema" in document:
            return document["data"]
    parts = list(document.values())
    if parts and all(isinstance(part, dict) for part in parts):
        if all(key.isdigit() for key in document):
            return parts
        if all(part.keys() == parts[0].keys() for part in parts) and all(key.isdigit() for key in parts[0]):
            return {name: [part[key] for key in parts[0]] for name, part in document.items()}
    return document


def _rows(value: Any, path: str) -> list[Row]:
    """Flat rows. An object's lists run side by side, and its other fields are repeated on each row."""
    if isinstance(value, list | tuple):
        if any(isinstance(item, list | tuple) for item in value):
            raise InputError(f"{quoted(_names([path])[0])} is a list of lists. {UNKNOWN_SHAPE}")
        return [row for item in value for row in _rows(item, path + _ITEM * isinstance(item, dict))]
    if isinstance(value, str | float) or not isinstance(value, dict | Mapping):
        return [{path: value}]
    prefix = path + _FIELD if path else ""
    shared: Row = {}
    lists, labels = {}, {}
    for name, field in value.items():
        if not isinstance(field, str) and hasattr(field, "tolist"):
            field = field.tolist()  # NumPy's and pandas's arrays
        if isinstance(field, str) or not isinstance(field, dict | list | tuple):
            shared[f"{prefix}{name}"] = field
        elif _is_list_of_labels(field):
            labels[name] = field
        else:
            rows = _rows(field, f"{prefix}{name}")
            if len(rows) == 1 and isinstance(field, dict):
                shared |= rows[0]
            elif rows:
                lists[name] = rows
    lengths = {len(rows) for rows in lists.values()}
    for name, field in labels.items():
        # Beside lists of the same length, words are a column. Otherwise they are tags, which make no rows.
        if len(field) in lengths or (lists and is_known(name) and len(field) > 1):
            lists[name] = _rows(field, f"{prefix}{name}")
            lengths.add(len(field))
        else:
            shared[f"{prefix}{name}"] = ", ".join(field)
    if len(lengths) > 1:
        told = ", ".join(f"{quoted(name)} has {len(rows)}" for name, rows in list(lists.items())[:5])
        raise InputError(f"lists that make the rows of one table must be equally long, but {told}")
    return [reduce(or_, parts, shared) for parts in zip(*lists.values(), strict=True)] or [shared]


def _is_list_of_labels(field: Any) -> bool:
    return isinstance(field, list | tuple) and all(
        isinstance(item, str) and not is_number(item) and item.lower() not in MISSING for item in field
    )


def _text(value: object) -> str:
    if not isinstance(value, str):
        missing = value is None or (
            math.isnan(value) if isinstance(value, float) else is_pandas_missing(value)
        )
        return "" if missing else str(value)
    if not value.isascii():
        value = unicodedata.normalize("NFC", value.encode(errors="backslashreplace").decode())
    return value.strip()
