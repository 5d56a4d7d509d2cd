"""The page's static files. The chart library comes from its Python package, so nothing needs a network."""

import gzip
import hashlib
import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_CHART_LIBRARY = "plotly.min.js"
_TYPES = {
    "page.css": "text/css",
    "page.js": "text/javascript",
    "icon.svg": "image/svg+xml",
    _CHART_LIBRARY: "text/javascript",
}


def asset_url(name: str) -> str:
    """It changes with the content, so browsers may keep the file for ever."""
    return f"static/{name}?v={_digest(name)}"


@cache
def unwanted_style_ids() -> list[str]:
    """On loading, the library adds inline styles for maps, which the policy would refuse with an error.

    It leaves out each one whose id is already taken.
    """
    return [
        found.decode() for found in re.findall(rb'getElementById\("([0-9a-f]{64})"\)', _read(_CHART_LIBRARY))
    ]


def asset_route() -> Route:
    def endpoint(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in _TYPES:
            raise HTTPException(404)
        current = request.query_params.get("v") == _digest(name)
        headers = {
            "cache-control": "private, max-age=31536000, immutable" if current else "no-cache",
            "x-content-type-options": "nosniff",
            "vary": "accept-encoding",
        }
        # Left to the middleware, the library's megabytes would be compressed on the event loop each time.
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(_gzipped(name), 200, headers | {"content-encoding": "gzip"}, _TYPES[name])
        return Response(_read(name), 200, headers, _TYPES[name])

    return Route("/static/{name}", endpoint)


def _read(name: str) -> bytes:
    if name == _CHART_LIBRARY:
        return Path(str(distribution("plotly").locate_file(f"plotly/package_data/{name}"))).read_bytes()
    return (Path(__file__).parent / "static" / name).read_bytes()


@cache
def _digest(name: str) -> str:
    return hashlib.sha256(_read(name)).hexdigest()[:12]


@cache
def _gzipped(name: str) -> bytes:
    return gzip.compress(_read(name), 6)
