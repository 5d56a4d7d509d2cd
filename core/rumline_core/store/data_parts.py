"""The embedded engine's parts: the directories that hold a table's rows, and what can befall them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import orjson

from rumline_core.store.connection import DEFAULT_DATABASE
from rumline_core.store.errors import DamageError
from rumline_core.store.store import Store

# The partition, the first and the last block, and the number of merges.
_NAME = re.compile(r"([0-9-]+|all)_([0-9]+)_([0-9]+)_[0-9]+")
_GRANULE_ROWS = 8192


@dataclass(frozen=True, order=True)
class DataPart:
    table: str
    name: str
    path: Path | None = None  # where its files lie, out of the table; None if they are gone

    @property
    def day_ms(self) -> int:
        """For a table that is partitioned by day."""
        return int(datetime.strptime(self.name[:8], "%Y%m%d").replace(tzinfo=UTC).timestamp()) * 1000


def broken_parts(store: Store) -> list[DataPart]:
    """Those that the engine could not load, and those that `set_aside_corrupt_parts` took out."""
    rows = store.query(
        "SELECT table, name, path FROM system.detached_parts "
        "WHERE database = currentDatabase() AND (reason = '' OR reason LIKE 'broken%')"
    )
    found = ((table, _NAME.search(name), path) for table, name, path in rows)
    return sorted(DataPart(table, name[0], Path(path)) for table, name, path in found if name)


def set_aside_corrupt_parts(store: Store) -> None:
    """Read every file, and detach each part that fails its checksums. Nothing is deleted."""
    tables = "SELECT DISTINCT table FROM system.parts WHERE database = currentDatabase() AND active"
    for (table,) in store.query(tables):
        check = f"CHECK TABLE {table} SETTINGS check_query_single_value_result = 0, max_threads = 1"
        with store.session() as client:
            lines = client.raw_query(check, fmt="JSONCompactEachRow").splitlines()
        for name, passed, _ in map(orjson.loads, lines):
            if not passed:
                _salvage(store, table, name)
                store.execute(f"ALTER TABLE {table} DETACH PART '{name}'")


def _salvage(store: Store, table: str, part: str) -> None:
    """Copy the rows that can still be read, for a table in which a row that is written twice counts once."""
    found = store.query(
        "SELECT rows FROM system.parts WHERE database = currentDatabase() AND table = {table:String} "
        "AND name = {part:String} AND engine = 'ReplacingMergeTree' AND table IN ('events', 'vitals')",
        {"table": table, "part": part},
    )
    spans = [(0, rows) for (rows,) in found]
    while spans:
        first, end = spans.pop()
        rows = f"_part = '{part}' AND _part_offset >= {first} AND _part_offset < {end}"
        try:
            store.execute(f"INSERT INTO {table} SELECT * FROM {table} WHERE {rows}")
        except DamageError:
            if half := -((first - end) // _GRANULE_ROWS) // 2 * _GRANULE_ROWS:
                spans += [(first, first + half), (first + half, end)]


class Inventory:
    """The parts that some tables had, since the engine does not notice that a directory has gone.

    It reads only directory names, so it can look before the engine starts to merge over a gap.
    """

    def __init__(self, data_dir: Path, tables: list[str]) -> None:
        self._file = data_dir / "parts.json"
        self._directories = {
            table: data_dir / "clickhouse/data" / DEFAULT_DATABASE / table for table in tables
        }
        self._recorded: dict[str, list[str]] = {}

    def missing(self) -> Iterator[DataPart]:
        """The recorded parts that are not there, and have not been merged into one that is."""
        with suppress(OSError, ValueError):
            self._recorded = orjson.loads(self._file.read_bytes())
        for table, names in self._present().items():
            detached = [path.name for path in self._directories[table].glob("detached/*")]
            present = [_blocks(name) for name in (*names, *detached) if _NAME.search(name)]
            for name in self._recorded.get(table, ()):
                partition, *ends = _blocks(name)
                near = [(first, last) for its, first, last in present if its == partition]
                if not all(any(first <= end <= last for first, last in near) for end in ends):
                    yield DataPart(table, name)

    def record(self) -> None:
        present = {table: self._with_rows(table, names) for table, names in self._present().items()}
        if present != self._recorded:
            draft = self._file.with_suffix(".tmp")
            draft.write_bytes(orjson.dumps(present))
            draft.replace(self._file)
            self._recorded = present

    def _with_rows(self, table: str, names: list[str]) -> list[str]:
        """A part that a deletion has emptied is about to go, and so are those that it replaced."""
        emptied = []
        for name in names:
            with suppress(OSError):
                if (self._directories[table] / name / "count.txt").read_bytes().strip() == b"0":
                    emptied.append(_blocks(name))
        return [
            name
            for name, (partition, first, last) in zip(names, map(_blocks, names), strict=True)
            if not any(its == partition and low <= first <= last <= high for its, low, high in emptied)
        ]

    def _present(self) -> dict[str, list[str]]:
        return {
            table: sorted(path.name for path in directory.glob("*") if _NAME.match(path.name))
            for table, directory in self._directories.items()
        }


def _blocks(name: str) -> tuple[str, int, int]:
    found = _NAME.search(name)
    assert found
    return found[1], int(found[2]), int(found[3])
