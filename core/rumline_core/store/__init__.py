"""The ClickHouse store: connection, schema and writes."""

from rumline_core.store.errors import QueryLimitError, RejectedDataError, StoreError, StoreSetupError
from rumline_core.store.store import Store

__all__ = ["QueryLimitError", "RejectedDataError", "Store", "StoreError", "StoreSetupError"]
