"""The patterns that collectors have learnt for an app's paths, and the hashed paths that they learn from."""

from collections.abc import Iterable
from typing import NamedTuple

from rumline_core.store.store import Store

_ROUTE_COLUMNS = {"app": "String", "route": "String", "kept_from": "String"}
_PATH_COLUMNS = {"app": "String", "segments": "Array(UInt32)"}


class LearntRoute(NamedTuple):
    route: str  # a pattern, or the path of a page that keeps its name
    kept_from: str  # for such a page, the pattern that would match it


def write_learnt_routes(store: Store, app: str, routes: Iterable[LearntRoute]) -> None:
    store.insert("learnt_routes", _ROUTE_COLUMNS, [(app, *route) for route in routes])


def read_learnt_routes(store: Store, app: str) -> list[LearntRoute]:
    """In the order in which they apply: single pages, then the patterns with the fewest placeholders."""
    rows = store.query(
        """SELECT route, max(kept_from) AS pattern FROM learnt_routes WHERE app = {app:String}
        GROUP BY route ORDER BY pattern = '', countSubstrings(route, '/:'), route""",
        {"app": app},
    )
    return [LearntRoute(*row) for row in rows]


def write_seen_paths(store: Store, app: str, paths: Iterable[tuple[int, ...]]) -> None:
    store.insert("seen_paths", _PATH_COLUMNS, [(app, list(path)) for path in paths])


def read_seen_paths(store: Store, app: str, limit: int) -> list[tuple[int, ...]]:
    """The latest, each once."""
    rows = store.query(
        f"""SELECT segments FROM seen_paths WHERE app = {{app:String}}
        GROUP BY segments ORDER BY max(seen) DESC LIMIT {limit:d}""",
        {"app": app},
        in_background=True,
    )
    return [tuple(segments) for (segments,) in rows]
