"""The admin port, served from this process: much quicker to start than a service."""

import socket
from contextlib import contextmanager

from rumline.admin import admin_app
from rumline_aggregator.aggregator import admin_routes
from rumline_core.server import ThreadedServer


@contextmanager
def loopback_listener():
    """Gives a listening socket and its URL."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener, f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def serving_admin(context, secret=None):
    """Gives its URL. `secret` is that of `owner_secret`."""
    application = admin_app(context.settings, admin_routes(context), [], secret)
    with loopback_listener() as (listener, url), ThreadedServer(application, listener):
        yield url
