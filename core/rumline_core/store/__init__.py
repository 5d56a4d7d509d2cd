"""The ClickHouse store: connection, schema and writes."""

from rumline_core.store.errors import (
    DamageError,
    QueryLimitError,
    QueryMemoryError,
    RejectedDataError,
    StatementError,
    StoreError,
    StoreSetupError,
)
from rumline_core.store.store import Store

__all__ = [
    "DamageError",
    "QueryLimitError",
    "QueryMemoryError",
    "RejectedDataError",
    "StatementError",
    "Store",
    "StoreError",
    "StoreSetupError",
]
