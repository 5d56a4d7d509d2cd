"""Finding what to back up, and writing a backup or a restored store whole or not at all."""

import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from rumline.running import admin_client, running_instance
from rumline_aggregator.backup import Manifest, open_backup, restore_backup, stream_backup
from rumline_core.clock import now_ms
from rumline_core.data_dir import is_data_dir, lock_for_maintenance, sync_directory
from rumline_core.errors import InputError, NotMeasuredError
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.schema import NO_MIGRATIONS


def backup_chunks(settings: Settings) -> Iterator[bytes]:
    """Only the process that has an embedded store open can read it, so that one is asked."""
    if not settings.clickhouse:
        client = running_instance(settings)
        if not client and not is_data_dir(settings.data_dir):
            if "data_dir" in settings.model_fields_set:
                raise InputError(f"{settings.data_dir} is not a data directory of Rumline")
            client = admin_client(settings.admin_address(), settings)
        if client:
            yield from client.download("/api/backup")
            return
    with (
        nullcontext() if settings.clickhouse else lock_for_maintenance(settings.data_dir),
        Store(settings, schema_version=NO_MIGRATIONS) as store,
    ):
        yield from stream_backup(store, settings.spool_dir, now_ms())


def write_backup(chunks: Iterator[bytes], file: Path) -> int:
    """Returns its size. It holds all data, so only its owner may read it."""
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is not an ordinary file")
    draft = file.with_name(f".rumline-{secrets.token_hex(6)}.tmp")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as output:
            output.writelines(chunks)
            output.flush()
            os.fsync(output.fileno())
        if not zipfile.is_zipfile(draft):
            raise NotMeasuredError("the backup broke off before its end, so nothing is written")
        draft.replace(file)
        sync_directory(file.parent)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
    return file.stat().st_size


def restore_file(file: Path, settings: Settings) -> Manifest:
    data_dir = settings.data_dir
    with open_backup(file) as (archive, manifest), lock_for_maintenance(data_dir):
        if settings.clickhouse:
            restore_backup(archive, manifest, settings, now_ms())
            return manifest
        if (data_dir / "clickhouse").exists():
            raise InputError(f"{data_dir} has a store already; restore into a new directory with --data-dir")
        # Half a store must not be mistaken for a whole one, so it gets its name last.
        draft = data_dir / "restoring"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            restore_backup(archive, manifest, settings.model_copy(update={"data_dir": draft}), now_ms())
            shutil.copytree(draft / "spool", settings.spool_dir, dirs_exist_ok=True)
            (draft / "clickhouse").rename(data_dir / "clickhouse")
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return manifest
