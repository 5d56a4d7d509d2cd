"""The mail app's back end: static files, with the script tag, a strict CSP and the faults added."""

import asyncio
import itertools
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from socket import socket
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from rumline.demo.simulation import SIMULATED_APP
from rumline_core.server import ThreadedServer

APP = "mail"
RELEASE = "1.0.0"
STATIC_DIR = Path(__file__).with_name("static")
DEFAULT_DELAY_MS = 2500  # past 4T, so that one click is frustrated and a slow event
MAX_DELAY_MS = 5000

_EVERY_ADDRESS = ("0.0.0.0", "::")
_HOST_HEADER = re.compile(r"([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?")
_AUDIENCE_SWITCH = (
    '<h2>Simulated users</h2><label><input type="checkbox" role="switch" id="slow-audience"{checked}>'
    "<span>Slow requests on iOS <small>an incident follows</small></span></label>"
)


def mail_app(collector_url: str, admin_url: str, slow_audience: threading.Event | None = None) -> Starlette:
    """`slow_audience` is the simulated app's switch, if that runs."""
    page = (STATIC_DIR / "index.html").read_text(encoding="utf-8")
    messages = (STATIC_DIR / "data" / "messages.json").read_bytes()
    fails_next = itertools.cycle((False, True))

    async def index(request: Request) -> Response:
        await _pause_if("slow-first-byte", request)
        collector = _as_seen_by(request, collector_url)
        release = request.query_params.get("release") or RELEASE
        tag = (
            f'<script src="{escape(collector)}/rumline-auto.js" data-app="{APP}" '
            f'data-release="{escape(release)}" data-load="manual"></script>'
        )
        figures = _figures_link(admin_url, APP, "See the figures")
        if slow_audience:
            figures += _AUDIENCE_SWITCH.format(checked=" checked" if slow_audience.is_set() else "")
            figures += _figures_link(admin_url, SIMULATED_APP, "Watch for the incident")
        policy = (
            f"default-src 'none'; script-src 'self' {collector}; connect-src 'self' {collector}; "
            "style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        return HTMLResponse(
            page.replace("<!-- rumline: figures -->", figures).replace("<!-- rumline: script tag -->", tag),
            headers={"Content-Security-Policy": policy, "Cache-Control": "no-cache"},
        )

    async def message_data(request: Request) -> Response:
        await _pause_if("slow-backend", request)
        if "failing" in request.query_params and next(fails_next):
            raise HTTPException(500, "the switch for failing requests is on")
        return Response(messages, media_type="application/json", headers={"Cache-Control": "no-store"})

    async def switch_audience(request: Request) -> Response:
        if not slow_audience:
            raise HTTPException(404)
        (slow_audience.set if request.method == "PUT" else slow_audience.clear)()
        return Response(status_code=204)

    return Starlette(
        routes=[
            Route("/", index),
            Route("/index.html", index),
            Route("/data/messages.json", message_data),
            Route("/slow-audience", switch_audience, methods=["PUT", "DELETE"]),
            Mount("/", StaticFiles(directory=STATIC_DIR)),
        ]
    )


@contextmanager
def serving_mail(
    listener: socket, collector_url: str, admin_url: str, slow_audience: threading.Event | None = None
) -> Iterator[str]:
    """Serve the app on a listening socket, and give its address."""
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    with ThreadedServer(mail_app(collector_url, admin_url, slow_audience), listener):
        yield f"http://{host}:{port}"


def _figures_link(admin_url: str, app: str, words: str) -> str:
    return f'<p><a href="{escape(admin_url)}/?app={app}&amp;window=15m" target="_blank">{words}</a></p>'


async def _pause_if(switch: str, request: Request) -> None:
    if switch not in request.query_params:
        return
    delay = request.query_params.get("delay", str(DEFAULT_DELAY_MS))
    if not re.fullmatch("[0-9]{1,4}", delay) or int(delay) > MAX_DELAY_MS:
        raise HTTPException(400, f"delay must be a whole number of milliseconds from 0 to {MAX_DELAY_MS}")
    await asyncio.sleep(int(delay) / 1000)


def _as_seen_by(request: Request, collector_url: str) -> str:
    """Both listen on one host, so the name by which the browser reached the app reaches the collector."""
    host = _HOST_HEADER.fullmatch(request.headers.get("host", ""))
    # A CSP has no syntax for an IPv6 address, but then no other spelling would help either.
    return f"http://{host[1]}:{urlsplit(collector_url).port}" if host else collector_url
