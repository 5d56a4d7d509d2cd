"""Names, releases, tags and targets where other tables mention them: in incidents, messages and mutes."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import orjson

from rumline_aggregator.rollups.editing.selection import Selection
from rumline_aggregator.rollups.retention import raw_tables
from rumline_core.model.datasets import DATASETS, TIMINGS, Dataset
from rumline_core.model.dimensions import TAG_PREFIX
from rumline_core.store import Store
from rumline_core.store.mutations import delete_rows, hash_literal, hashed, is_one_of, literal, update_rows
from rumline_core.store.tables import stored_tables

DELETED = "(deleted)"

_MEASUREMENTS = {table for dataset in DATASETS for table in (*raw_tables(dataset), dataset.rollups)}
_WITHOUT_MENTIONS = {*_MEASUREMENTS, "releases", "ci_results", "page_view_parts"}
_MAX_TEXTS = 20_000  # the most frequent; nothing is written about a rarer one
_ROWS_A_STATEMENT = 50
# A tag can be "open" or "error" too, so such a word is replaced only under a key that holds users' text.
_WORD = re.compile(r"[A-Za-z0-9_-]*")
_USERS_KEYS = ("name", "page", "release", "target", "value", TAG_PREFIX)


def mentioned_texts(store: Store, selection: Selection) -> list[str]:
    """The texts of the selected rows that other tables mention."""
    documents = [
        text for table, column, _ in _text_columns(store) for text in _read(store, table, column, selection)
    ]
    if not documents:
        return []
    texts = {value for values in selection.filters.values() for value in values}
    for dataset in selection.datasets:
        sources = [
            f"SELECT {'name' if selection.pattern else _texts(dataset)} AS text "
            f"FROM {dataset.table} WHERE {selection.raw_rows(dataset)}"
        ]
        if selection.filters.keys() <= {"name", "release"}:
            during = f"start >= {selection.start_ms // 1000} AND start < {selection.end_ms // 1000}"
            matches = selection.matches({"name": "name", "release": "release"})
            sources.append(
                f"SELECT {'name' if selection.pattern else 'arrayJoin([name, release])'} AS text "
                f"FROM {dataset.rollups} WHERE {selection.of_app} AND {during} AND {matches}"
            )
        for source in sources:
            frequent = f"SELECT text FROM ({source}) GROUP BY text ORDER BY count() DESC LIMIT {_MAX_TEXTS}"
            texts |= {text for (text,) in store.query(frequent, in_background=True)}
    written = "\n".join(documents)
    return sorted(text for text in texts if text and (text in written or _escaped(text) in written))


def replace_mentions(store: Store, selection: Selection, texts: Collection[str]) -> None:
    """Of those texts that no measurement of the app has any more."""
    replacements = {
        text: selection.new_name(text) if selection.pattern else DELETED
        for text in {*texts} - _still_stored(store, selection, texts)
    }
    if not replacements:
        return
    for table, column, is_key in _text_columns(store):
        documents = (
            (old, _replaced(old, column, replacements)) for old in _read(store, table, column, selection)
        )
        changed = [(old, new) for old, new in documents if new != old]
        for start in range(0, len(changed), _ROWS_A_STATEMENT):
            olds, news = zip(*changed[start : start + _ROWS_A_STATEMENT], strict=True)
            rows = f"{selection.of_app} AND {is_one_of(column, olds)}"
            if is_key:  # ClickHouse cannot change it
                delete_rows(store, table, rows)
            else:
                before, after = ", ".join(map(hash_literal, olds)), ", ".join(map(literal, news))
                update_rows(
                    store, table, f"{column} = transform({hashed(column)}, [{before}], [{after}], '')", rows
                )


def _texts(dataset: Dataset) -> str:
    tags = "arrayMap(pair -> pair.2, JSONExtractKeysAndValues(toString(tags), 'String'))"
    others = ", [document], stage_names" if dataset is TIMINGS else ""
    return f"arrayJoin(arrayConcat([name, release], targets, {tags}{others}))"


def _still_stored(store: Store, selection: Selection, texts: Collection[str]) -> set[str]:
    found: set[str] = set()
    for dataset in DATASETS if texts else ():
        for table, each in (
            (dataset.table, _texts(dataset)),
            (dataset.rollups, "arrayJoin([name, release, audience])"),
        ):
            rows = store.query(
                f"SELECT DISTINCT {each} AS text FROM {table} "
                f"WHERE {selection.of_app} AND text IN {{texts:Array(String)}}",
                {"texts": list(texts)},
                in_background=True,
            )
            found |= {text for (text,) in rows}
    return found


def _text_columns(store: Store) -> Iterator[tuple[str, str, bool]]:
    """The table, the column, and whether it is part of the table's key."""
    rows = store.query(
        """SELECT table, name, is_in_sorting_key FROM system.columns
        WHERE database = currentDatabase() AND type = 'String' AND name != 'app'
        """
    )
    tables = {
        table for table, columns in stored_tables(store).items() if "app" in columns
    } - _WITHOUT_MENTIONS
    for local_table, column, is_key in rows:
        if (table := local_table.removesuffix("_local")) in tables and bool(store.cluster) == (
            table != local_table
        ):
            yield table, column, bool(is_key)


def _read(store: Store, table: str, column: str, selection: Selection) -> list[str]:
    sql = f"SELECT DISTINCT {column} FROM {table} WHERE {selection.of_app}"
    return [text for (text,) in store.query(sql, in_background=True)]


def _escaped(text: str) -> str:
    return orjson.dumps(text).decode()[1:-1]


def _replaced(stored: str, column: str, replacements: Mapping[str, str]) -> str:
    """`stored` is JSON or a sentence."""
    present = sorted((text for text in replacements if text in stored or _escaped(text) in stored), key=len)
    if not present:
        return stored
    # Not as a part of a longer word or path.
    mention = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, reversed(present)))})(?![\w/-]|\.\w)")

    def replace(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {replace(k, ""): replace(item, k) for k, item in value.items()}
        if isinstance(value, list):
            # A pair of a dimension and its value, or a list of values.
            is_pair = len(value) == 2 and isinstance(value[0], str) and value[0].startswith(_USERS_KEYS)
            return (
                [value[0], replace(value[1], value[0])] if is_pair else [replace(item, key) for item in value]
            )
        if not isinstance(value, str) or (_WORD.fullmatch(value) and not key.startswith(_USERS_KEYS)):
            return value
        return mention.sub(lambda found: replacements[found[0]], value)

    try:
        document = orjson.loads(stored) if stored.startswith(("{", "[")) else stored
    except orjson.JSONDecodeError:
        document = stored
    if (replaced := replace(document, column)) == document:
        return stored
    return replaced if isinstance(replaced, str) else orjson.dumps(replaced).decode()
