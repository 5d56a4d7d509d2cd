"""The ClickHouse store: connection, schema and writes."""

from rumline_core.store.errors import (
    DamageError,
    QueryLimitError,
    RejectedDataError,
    StoreError,
    StoreSetupError,
)
from rumline_core.store.store import Store

__all__ = ["DamageError", "QueryLimitError", "RejectedDataError", "Store", "StoreError", "StoreSetupError"]
