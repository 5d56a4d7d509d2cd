"""Opening a client, on the embedded engine or on a server, and naming its failures."""

import logging
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Any
from urllib.parse import unquote, urlsplit

import clickhouse_connect
from clickhouse_connect.driver import Client, httputil

from rumline_core.admin_client import is_loopback
from rumline_core.data_dir import make_private
from rumline_core.errors import RumlineError
from rumline_core.resources import check_memory_for_engine
from rumline_core.settings import Settings
from rumline_core.store.errors import (
    DamageError,
    QueryLimitError,
    QueryMemoryError,
    RejectedDataError,
    StatementError,
    StoreError,
    StoreSetupError,
)

DEFAULT_DATABASE = "rumline"
MAX_STATEMENT_S = 600
OLDEST_VERSION = (25, 8)

# ClickHouse's error codes.
_LIMIT_CODES = {158, 159, 160, 307, 396}
_MEMORY_CODE = 241
_DATA_CODES = {6, 25, 26, 27, 38, 41, 53, 69, 70, 72, 117, 128, 130, 131, 190, 321, 349, 469, 691}
# Of syntax, names, types and arguments.
_STATEMENT_CODES = {
    8,
    10,
    15,
    16,
    20,
    35,
    36,
    42,
    43,
    44,
    46,
    47,
    48,
    50,
    59,
    62,
    63,
    115,
    179,
    184,
    207,
    215,
}
_STATEMENT_CODES |= {258, 352, 386, 403, 456, 457}
DAMAGE_CODES = {33, 39, 40, 89, 107, 226, 228, 246, 271, 432}
_ACCESS_CODES = {192, 193, 194, 516}
_NO_GRANT_CODE = 497
# The part of urllib3's messages that says what happened.
_NETWORK_CAUSES = re.compile(
    r"(?<=\d\] )[A-Z][a-z ]+|CERTIFICATE_VERIFY_FAILED[^(]*[^( ]|(?:Read )?timed out"
    r"|Remote end closed connection|Connection reset by peer"
)
_PART = re.compile(r"[/ ]((?:[0-9-]+|all)(?:_[0-9]+){3,4})\b")
_TABLE = re.compile(r"in table \w+\.(\w+)")

_SESSION_SETTINGS: dict[str, Any] = {
    # A segment is deleted when its insert returns, so the rows must be on disk by then.
    "async_insert": 0,
    "distributed_foreground_insert": 1,
    "max_partitions_per_insert_block": 0,
    "input_format_parallel_parsing": 0,
    "input_format_json_named_tuples_as_objects": 0,
    # An event's copies share their time, and so their partition.
    "do_not_merge_across_partitions_select_final": 1,
    # All the reads of one statement see the same rows.
    "enable_shared_storage_snapshot_in_query": 1,
    "prefer_column_name_to_alias": 0,
    "max_query_size": 4 << 20,
    # A busy day can be over the 50 GB that a server drops by default.
    "max_partition_size_to_drop": 0,
    "compile_expressions": 0,
    "compile_aggregate_expressions": 0,
    "compile_sort_description": 0,
}

# The driver logs a warning for each failed attempt; the callers report an outage once.
logging.getLogger("clickhouse_connect").setLevel(logging.CRITICAL)
logging.getLogger("urllib3").setLevel(logging.CRITICAL)


def apply_settings(client: Client, settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if name in client.server_settings:
            client.set_client_setting(name, value)


@dataclass(frozen=True)
class Connector:
    """Where the store is. Its `label` and `repr` hold no credentials."""

    label: str
    database: str
    cluster: str | None
    embedded: bool
    arguments: dict[str, Any] = field(repr=False)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Connector":
        if settings.clickhouse is None:
            check_memory_for_engine()
            path = (settings.data_dir / "clickhouse").resolve()
            if "?" in str(path):
                raise StoreSetupError(f"the embedded store cannot live in {path}: the path holds a '?'")
            options = {"config-file": str(Path(__file__).with_name("embedded.xml"))}
            arguments: dict[str, Any] = {"interface": "chdb", "path": str(path), "chdb_options": options}
            return cls(f"embedded in {settings.data_dir}", DEFAULT_DATABASE, None, True, arguments)
        url = urlsplit(settings.clickhouse.get_secret_value())
        port = url.port or (8443 if url.scheme == "https" else 8123)
        database = url.path.strip("/") or DEFAULT_DATABASE
        password = settings.clickhouse_password
        host = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname
        arguments = {
            "interface": url.scheme,
            "host": host,
            "port": port,
            "username": unquote(url.username or "default"),
            "password": password.get_secret_value() if password else unquote(url.password or ""),
            "connect_timeout": 3,
            "query_retries": 0,
            # Each request stands alone, so a load balancer may send it to any server.
            "autogenerate_session_id": False,
            "form_encode_query_params": True,
        }
        if settings.clickhouse_ca_file:
            arguments["pool_mgr"] = httputil.get_pool_manager(ca_cert=str(settings.clickhouse_ca_file))
        elif is_loopback(url.hostname or ""):
            # With no pool of ours the driver follows HTTP_PROXY, and would hand the password to that proxy.
            arguments["pool_mgr"] = httputil.default_pool_manager()
        return cls(f"{url.scheme}://{host}:{port}/{database}", database, settings.cluster, False, arguments)

    @property
    def cores(self) -> int:
        """At most how many threads a statement should use; a server's size is not ours to know."""
        return (os.cpu_count() or 1) if self.embedded else 64

    def connect(self, timeout_s: float, settings: Mapping[str, Any]) -> Client:
        """`timeout_s` is how long a server may stay silent."""
        arguments = self.arguments if self.embedded else {**self.arguments, "send_receive_timeout": timeout_s}
        if self.embedded:
            make_private(Path(arguments["path"]))
        try:
            client = clickhouse_connect.get_client(**arguments)
        except ImportError:
            raise StoreSetupError(
                "the embedded store (chdb) is not installed on this platform; give a server with --clickhouse"
            ) from None
        if tuple(map(int, re.findall(r"\d+", client.server_version or "")[:2])) < OLDEST_VERSION:
            client.close()
            raise StoreSetupError(
                f"ClickHouse ({self.label}) is version {client.server_version}, and Rumline needs "
                f"{'.'.join(map(str, OLDEST_VERSION))} or newer"
            )
        apply_settings(client, {**_SESSION_SETTINGS, **settings})
        return client

    def explain(self, error: Exception) -> RumlineError:
        code = getattr(error, "code", None)
        text = " ".join(str(error).split())
        if password := self.arguments.get("password"):
            text = text.replace(password, "***")
        if code is None and (causes := _NETWORK_CAUSES.findall(text)):
            return StoreError(f"cannot reach ClickHouse ({self.label}): {causes[-1]}")
        if code in DAMAGE_CODES and (part := _PART.search(text)):
            table = _TABLE.search(text)
            where = f"the part {part[1]}{f' of the table {table[1]}' if table else ''}"
            return DamageError(f"ClickHouse ({self.label}): {where} is damaged (code {code}); see Status")
        text = shorten(re.sub(r" \((version|for url) .*", "", text), 300, placeholder=" …")
        if code == _NO_GRANT_CODE:
            return StoreSetupError(f"the user of ClickHouse ({self.label}) lacks a grant: {text}")
        if code in _ACCESS_CODES:
            return StoreSetupError(f"ClickHouse ({self.label}) refused the user or password: {text}")
        if code in _STATEMENT_CODES:
            return StatementError(
                f"this is a fault in Rumline, so please report it: ClickHouse refused a statement: {text}"
            )
        if code == _MEMORY_CODE:
            return QueryMemoryError(f"ClickHouse ({self.label}): {text}")
        kind = (
            QueryLimitError
            if code in _LIMIT_CODES
            else RejectedDataError
            if code in _DATA_CODES
            else StoreError
        )
        return kind(f"ClickHouse ({self.label}): {text}")
