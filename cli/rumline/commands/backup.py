"""`rumline backup` and `rumline restore`"""

from pathlib import Path
from typing import Annotated

import typer

from rumline.commands.options import AsJson, ClickHouse, Cluster, Config, DataDir
from rumline.terminal import print_json

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, such as rumline.zip.")]


def backup(
    file: File,
    url: Annotated[
        str | None,
        typer.Option(envvar="RUMLINE_URL", help="Rumline's admin port. [default: found from the settings]"),
    ] = None,
    data_dir: DataDir = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Write all data to one file, while Rumline runs or while it is stopped."""
    from rumline.backup import backup_chunks, write_backup
    from rumline_core.admin_client import AdminClient
    from rumline_core.reports.files import check_targets
    from rumline_core.reports.numbers import byte_size
    from rumline_core.settings import load_settings

    check_targets({"the backup": file})
    # A store that is named on the command line counts for more than RUMLINE_URL.
    if url and not (data_dir or clickhouse):
        chunks = AdminClient(url).download("/api/backup")
    else:
        chunks = backup_chunks(
            load_settings(config, data_dir=data_dir, clickhouse=clickhouse, cluster=cluster)
        )
    size = write_backup(chunks, file)
    if as_json:
        print_json({"file": str(file), "bytes": size})
    else:
        print(f"Wrote {file} ({byte_size(size)}).")


def restore(
    file: File,
    data_dir: DataDir = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Put a backup into a new data directory, or into a new database on a ClickHouse server."""
    from rumline.backup import restore_file
    from rumline_core.settings import load_settings

    settings = load_settings(config, data_dir=data_dir, clickhouse=clickhouse, cluster=cluster)
    made = restore_file(file, settings).made
    if as_json:
        print_json({"file": str(file), "made": made})
    else:
        print(f"Restored the backup of {made}. Start Rumline with the same settings to use it.")
