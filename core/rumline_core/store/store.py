"""A ClickHouse database that any thread may use."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Self

import pyarrow as pa
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import Error as DriverError
from clickhouse_connect.driver.exceptions import StreamFailureError
from urllib3.exceptions import HTTPError

from rumline_core.errors import RumlineError
from rumline_core.settings import Settings
from rumline_core.store.cancellation import Cancellation, statement_label
from rumline_core.store.connection import MAX_STATEMENT_S, Connector, apply_settings
from rumline_core.store.errors import DamageError
from rumline_core.store.parameters import split_long_arrays
from rumline_core.store.schema import migrate
from rumline_core.store.topology import topology_settings

Row = Sequence[Any]
Parameters = Mapping[str, Any]

_WRITE_TIMEOUT_S = 30
# The engine spills only two-level hash tables, and with these makes none.
_NO_SPILLING = {"group_by_two_level_threshold": 0, "group_by_two_level_threshold_bytes": 0}
_FAILURES = (DriverError, StreamFailureError, HTTPError, OSError)


class Store:
    """Values reach SQL only as parameters. The schema is brought up to date on first use."""

    def __init__(self, settings: Settings, schema_version: int | None = None) -> None:
        """`schema_version` is the last migration to apply, for backups of earlier releases."""
        self._schema_version = schema_version
        self._connector = Connector.from_settings(settings)
        self._limits = settings.limits
        self._idle: dict[float, list[Client]] = {}
        self._lock = threading.Lock()
        self._migration_lock = threading.Lock()
        self._migrated = False
        self._topology: dict[str, Any] = {}
        self._closed = False
        self._anchor: Client | None = None
        self.damaged_reads = 0

    @property
    def label(self) -> str:
        return self._connector.label

    @property
    def shared(self) -> bool:
        """Whether other processes may be writing too."""
        return not self._connector.embedded

    @property
    def database(self) -> str:
        return self._connector.database

    @property
    def cluster(self) -> str | None:
        return self._connector.cluster

    def local_table(self, table: str) -> str:
        """What ALTER TABLE must name to reach a table's rows on every server."""
        return f"{table}_local ON CLUSTER '{self.cluster}'" if self.cluster else table

    def migrate(self) -> list[str]:
        """Apply the migrations that are due, and return their names."""
        with self._migration_lock:
            if self._migrated:
                return []
            client = None
            try:
                client = self._connector.connect(_WRITE_TIMEOUT_S, {})
                if self.shared:
                    self._topology = topology_settings(client, self.cluster)
                    apply_settings(client, self._topology)
                applied = migrate(client, self._connector.database, self.cluster, self._schema_version)
                if self._connector.embedded:
                    # The engine shuts down with its last client, and failed clients are discarded.
                    self._anchor, client = client, None
            except _FAILURES as error:
                raise self._connector.explain(error) from None
            finally:
                if client is not None:
                    client.close()
            self._migrated = True
            return applied

    @contextmanager
    def session(self, timeout_s: float = _WRITE_TIMEOUT_S) -> Iterator[Client]:
        """A client for this thread alone, for the store's own modules."""
        if not self._migrated:
            self.migrate()
        with self._lock:
            idle = self._idle.setdefault(timeout_s, [])
            client = idle.pop() if idle else None
        reusable = False
        try:
            if client is None:
                client = self._connector.connect(timeout_s, self._topology)
                client.database = self._connector.database
            yield client
            reusable = True
        except _FAILURES as error:
            explained = self._connector.explain(error)
            self.damaged_reads += isinstance(explained, DamageError)
            raise explained from None
        finally:
            # A client that failed may hold a temporary table or half a reply, so it is not used again.
            with self._lock:
                if client is not None and reusable and not self._closed:
                    idle.append(client)
                    client = None
            if client is not None:
                with suppress(*_FAILURES):
                    client.close()

    def query(
        self,
        sql: str,
        parameters: Parameters | None = None,
        *,
        in_background: bool = False,
        spill: bool = True,
    ) -> Sequence[Row]:
        """Read, within the limits of memory and, if somebody is waiting, of time.

        Without `spill`, an aggregation may use all that memory and fails beyond it, rather than go to disk.
        """
        seconds = MAX_STATEMENT_S if in_background else self._limits.query_seconds
        bounds = self._bounds(seconds) | ({} if spill else _NO_SPILLING)
        with self.session(seconds + 2) as client:
            return client.query(*self._bind(sql, parameters), settings=bounds).result_rows

    def query_json_lines(self, sql: str, parameters: Parameters) -> bytes:
        """Read as `query` does, and leave the formatting to the engine."""
        seconds = self._limits.query_seconds
        formats = {
            "output_format_json_quote_64bit_integers": 0,
            "output_format_json_escape_forward_slashes": 0,
            # Otherwise an error halfway through would arrive as the end of a good answer.
            **({"wait_end_of_query": 1} if self.shared else {}),
        }
        with self.session(seconds + 2) as client:
            return client.raw_query(
                *self._bind(sql, parameters), self._bounds(seconds) | formats, "JSONEachRow"
            )

    def query_arrow(self, sql: str, parameters: Parameters) -> pa.Table:
        """Read as `query` does, into columns."""
        seconds = self._limits.query_seconds
        bounds = self._bounds(seconds) | {"output_format_arrow_compression_method": "none"}
        with self.session(seconds + 2) as client:
            return client.query_arrow(*self._bind(sql, parameters), settings=bounds, use_strings=True)

    def execute(self, sql: str, parameters: Parameters | None = None) -> None:
        """Run a statement that may take long, within the limit of memory."""
        with self.session(MAX_STATEMENT_S + 2) as client:
            client.command(*self._bind(sql, parameters), settings=self._bounds(MAX_STATEMENT_S))

    def insert(self, table: str, columns: Mapping[str, str], rows: Sequence[Row]) -> None:
        """`columns` maps each name to its type."""
        with self.session() as client:
            client.insert(table, rows, list(columns), column_type_names=list(columns.values()))

    def cancel(self, cancellation: Cancellation) -> None:
        """Stop the statement that runs under it, if the store lets us. No later one is sent in any case."""
        cancellation.cancelled = True
        with suppress(RumlineError), self.session() as client:
            client.command(f"KILL QUERY WHERE Settings['log_comment'] = '{cancellation.label}' ASYNC")

    def _bind(self, sql: str, parameters: Parameters | None) -> tuple[str, dict[str, Any]]:
        return split_long_arrays(sql, parameters) if self.shared else (sql, dict(parameters or {}))

    def _bounds(self, seconds: float) -> dict[str, Any]:
        memory = self._limits.query_memory_bytes
        return {
            **statement_label(),
            "max_execution_time": seconds,
            "max_memory_usage": memory,
            "max_bytes_before_external_group_by": memory // 4,
            "max_bytes_before_external_sort": memory // 4,
            # Each thread holds its own blocks and hash tables, and ingestion needs cores too.
            "max_threads": max(1, min(self._connector.cores, memory // (100 << 20))),
        }

    def close(self) -> None:
        with self._lock:
            self._closed = True
            clients = [client for idle in self._idle.values() for client in idle]
            self._idle.clear()
        for client in [*clients, *filter(None, [self._anchor])]:
            with suppress(*_FAILURES):
                client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
