"""A backup: one ZIP file with the spool and the rows of every table, which any kind of store can take.

Nothing stops while it is made, so the order matters. A beacon moves from the spool to the raw rows, and from
there to the rollups and into the ledger. With the spool read first, an event is in one of the two copies, and
one that is in both counts once, as after a kill. With the raw rows read last, they hold all that the rollups
do, and restoring has the rollups made again that lack some.
"""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from pydantic import BaseModel, ValidationError

from rumline_aggregator.rollups.audit import audit
from rumline_aggregator.rollups.retention import raw_tables
from rumline_core import VERSION
from rumline_core.clock import DAY_MS, format_time
from rumline_core.data_dir import make_private
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.model.datasets import DATASETS
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.deletions import count_deletions, unfinished_deletions
from rumline_core.store.periods import write_periods
from rumline_core.store.schema import migrations
from rumline_core.store.tables import partitions, read_partition, stored_tables, write_rows
from rumline_core.store.trusted_time import read_clock

FORMAT = 1
MEDIA_TYPE = "application/zip"

_MANIFEST = "rumline-backup.json"
# These describe a database and the processes that use it, not the data.
_LEFT_OUT = ("migrations", "collectors", "watchers", "deletions")
_TABLE_FILE = re.compile(r"tables/(\w+)/[\w-]+\.native")
_SPOOL_FILE = re.compile(r"spool/((?:\w+/)?\w[\w.%=-]*)")


class Manifest(BaseModel):
    format: int
    rumline: str
    schema_version: int
    made: str


class _Buffer(io.RawIOBase):
    """What the archive has written since it was last taken."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self._chunks = b"".join(self._chunks), []
        return taken


def stream_backup(store: Store, spool_dir: Path | None, now_ms: int) -> Generator[bytes, None, None]:
    deletions = _finished_deletions(store)
    [(schema_version,)] = store.query("SELECT max(version) FROM migrations")
    manifest = Manifest(
        format=FORMAT, rumline=VERSION, schema_version=schema_version, made=format_time(now_ms)
    )
    buffer = _Buffer()
    with zipfile.ZipFile(cast(BinaryIO, buffer), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        for name, data in _spool_files(spool_dir) if spool_dir else ():
            archive.writestr(f"spool/{name}", data)
            yield buffer.take()
        for table in _in_order(store):
            for partition in partitions(store, table):
                with archive.open(f"tables/{table}/{partition}.native", "w", force_zip64=True) as member:
                    for chunk in read_partition(store, table, partition):
                        member.write(chunk)
                        yield buffer.take()
        if _finished_deletions(store) != deletions:
            raise NotMeasuredError("data was deleted or renamed while the backup was made; back up again")
    yield buffer.take()


@contextmanager
def open_backup(file: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """It is read through once, so that a damaged file is refused before anything is written."""
    try:
        archive = zipfile.ZipFile(file)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{file} is not a backup of Rumline, or not the whole of one") from None
    with archive:
        try:
            manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
        except (KeyError, ValidationError):
            raise InputError(f"{file} is not a backup of Rumline") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise InputError(f"the backup {file} is damaged: {error}") from None
        if manifest.format > FORMAT or manifest.schema_version > migrations()[-1].version:
            raise InputError(f"{file} was made by a newer Rumline ({manifest.rumline}); upgrade Rumline")
        yield archive, manifest


def restore_backup(archive: zipfile.ZipFile, manifest: Manifest, settings: Settings, now_ms: int) -> None:
    """The store must be new. It gets the tables of the backup's day, then the rows, then later migrations."""
    with Store(settings, schema_version=manifest.schema_version) as store:
        tables = _in_order(store)
        if used := next((table for table in tables if partitions(store, table)), None):
            raise InputError(
                f"the store ({store.label}) has data in the table {used}; restore into a new one"
            )
        make_private(settings.spool_dir)
        for name in archive.namelist():
            with archive.open(name) as member:
                if (found := _TABLE_FILE.fullmatch(name)) and found[1] in tables:
                    write_rows(store, found[1], cast(BinaryIO, member))
                elif found := _SPOOL_FILE.fullmatch(name):
                    (target := settings.spool_dir / found[1]).parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(member, file)
    with Store(settings) as store:
        clock = read_clock(store)
        oldest_raw_ms = min(now_ms, clock.trusted_ms if clock else now_ms) - settings.raw_days * DAY_MS
        for dataset in DATASETS:
            write_periods(store, audit(store, dataset, now_ms, oldest_raw_ms, False), dataset.ledger)


def _finished_deletions(store: Store) -> int:
    """A deletion between the copies of two tables would look like damage once they are restored."""
    if "deletions" not in stored_tables(store):  # those of release 0.1
        return 0
    begun = count_deletions(store)
    if unfinished_deletions(store):
        raise NotMeasuredError("a deletion is under way or was cut off; back up when Rumline has finished it")
    return begun


def _in_order(store: Store) -> list[str]:
    last = [
        table
        for dataset in DATASETS
        for table in (dataset.ledger, dataset.rollups, *reversed(raw_tables(dataset)))
    ]
    tables = stored_tables(store)
    return [
        *(table for table in tables if table not in (*last, *_LEFT_OUT)),
        *(t for t in last if t in tables),
    ]


def _spool_files(spool_dir: Path) -> Iterator[tuple[str, bytes]]:
    """The parts of page views move through two folders and back, so further passes look for new files."""
    copied = set()
    for pattern in ("*", "*/*", "*/*", "*"):
        for path in sorted(spool_dir.glob(pattern)):
            name = path.relative_to(spool_dir).as_posix()
            if name not in copied and _SPOOL_FILE.fullmatch(f"spool/{name}") and path.is_file():
                copied.add(name)
                with suppress(FileNotFoundError):  # it has been stored meanwhile
                    yield name, path.read_bytes()
