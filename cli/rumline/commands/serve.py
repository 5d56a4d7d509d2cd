"""`rumline serve`, and its parts on their own: `collector`, `aggregator` and `migrate`"""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumline.commands.options import (
    AdminHost,
    AdminNoToken,
    AdminPort,
    AsJson,
    ClickHouse,
    Cluster,
    Config,
    DataDir,
    Host,
    Port,
    Refresh,
    Workers,
)
from rumline.terminal import print_json
from rumline_core.errors import InputError

if TYPE_CHECKING:
    from rumline_core.settings import Settings


def serve(
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
    admin_host: AdminHost = None,
    admin_port: AdminPort = None,
    admin_no_token: AdminNoToken = False,
    workers: Workers = None,
    refresh: Refresh = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
) -> None:
    """Take beacons, store them and publish the figures."""
    _run(_settings(**locals()), collects=True, aggregates=True)


def collector(
    data_dir: DataDir = None,
    host: Host = None,
    port: Port = None,
    admin_host: AdminHost = None,
    admin_port: AdminPort = None,
    admin_no_token: AdminNoToken = False,
    workers: Workers = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
) -> None:
    """Take beacons and ship them to a ClickHouse server."""
    _run(_settings(**locals()), collects=True, aggregates=False)


def aggregator(
    admin_host: AdminHost = None,
    admin_port: AdminPort = None,
    admin_no_token: AdminNoToken = False,
    refresh: Refresh = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
) -> None:
    """Publish the figures from a ClickHouse server."""
    _run(_settings(**locals()), collects=False, aggregates=True)


def migrate(
    data_dir: DataDir = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Bring the store's tables up to date. The other commands also do this as they start."""
    from contextlib import nullcontext

    from rumline_core.data_dir import lock_for_maintenance
    from rumline_core.store import Store

    settings = _settings(config, data_dir=data_dir, clickhouse=clickhouse, cluster=cluster)
    with (
        nullcontext() if settings.clickhouse else lock_for_maintenance(settings.data_dir),
        Store(settings) as store,
    ):
        applied = store.migrate()
    if as_json:
        print_json({"store": store.label, "applied": applied})
    else:
        print(f"The store ({store.label}) is up to date. Applied now: {', '.join(applied) or 'nothing'}.")


def _settings(config: Path | None, admin_no_token: bool = False, **flags: Any) -> "Settings":
    from rumline_core.settings import load_settings

    return load_settings(config, admin_no_token=admin_no_token or None, **flags)


def _run(settings: "Settings", *, collects: bool, aggregates: bool) -> None:
    if settings.clickhouse is None and not (collects and aggregates):
        raise InputError(
            "this command needs a ClickHouse server: give --clickhouse URL, or use `rumline serve`, which "
            "has an embedded store"
        )
    # Modules stay to the end. Searching them for garbage would take a third of the time of importing them.
    gc.disable()
    try:
        from rumline.service import Service
    finally:
        gc.freeze()
        gc.enable()

    service = Service(settings, collects=collects, aggregates=aggregates)
    service.stop_on_signals()
    with service:
        service.put_beacons_first()
        print(service.banner(), flush=True)
        service.wait()
