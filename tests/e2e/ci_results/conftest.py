"""The admin port on loopback, in this process, over a real store and with a clock that tests set."""

import itertools
import socket
import threading
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from rumline.admin import admin_app
from rumline_aggregator.aggregator import admin_routes
from rumline_aggregator.context import Context
from rumline_core.clock import now_ms
from rumline_core.settings import Settings
from testkit.command import eventually
from testkit.in_process import rumline  # noqa: F401
from testkit.store import open_store

_numbers = itertools.count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = Settings(admin_token="secret", limits={"body_seconds": 1})
    state = SimpleNamespace(ahead_ms=0)
    with (
        open_store(tmp_path_factory.mktemp("store")) as store,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        state.context = Context(settings, store, lambda: now_ms() + state.ahead_ms)
        state.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        application = admin_app(settings, admin_routes(state.context), [])
        running = uvicorn.Server(uvicorn.Config(application, loop="asyncio", ws="none", log_config=None))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: running.started, "the admin port")
            with httpx.Client(base_url=state.url, auth=("", "secret"), trust_env=False, timeout=60) as http:
                state.http = http
                state.push = lambda result, **more: http.post("/api/ci/results", json=result | more)
                state.listed = lambda **query: http.get("/api/ci/results", params=query).json()["results"]
                yield state
        finally:
            running.should_exit = True
            thread.join()


@pytest.fixture
def app():
    """Tests that share a store each use an app of their own."""
    return f"app-{next(_numbers)}"
