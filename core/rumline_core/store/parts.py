"""Parts of page views, which wait here for the collector that joins them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rumline_core.store.store import Row, Store

_COLUMNS = {
    "key": "UInt64",
    "kind": "String",
    "received_ms": "Int64",
    "lasting": "UInt8",
    "fields": "String",
    "app": "String",
}
_KEYS_A_QUERY = 1000
_READ = """
SELECT key, kind, fields FROM page_view_parts
WHERE key IN {keys:Array(UInt64)} AND (lasting OR received_ms >= {since_ms:Int64})
ORDER BY received_ms DESC LIMIT {limit:UInt32} BY key, kind"""


class StoredPart(NamedTuple):
    key: int
    kind: str
    received_ms: int
    lasting: bool
    fields: str
    app: str


def write_parts(store: Store, parts: Sequence[StoredPart]) -> None:
    store.insert("page_view_parts", _COLUMNS, parts)


def read_parts(store: Store, keys: Sequence[int], since_ms: int, limit: int) -> Iterator[Row]:
    """The key, kind and fields of the parts that are lasting or came since then: the latest of each kind."""
    for start in range(0, len(keys), _KEYS_A_QUERY):
        yield from store.query(
            _READ, {"keys": keys[start : start + _KEYS_A_QUERY], "since_ms": since_ms, "limit": limit}
        )
