"""The admin port, served from this process: much quicker to start than a service."""

import socket
from contextlib import contextmanager

from rumline.admin import admin_app
from rumline_aggregator.aggregator import admin_routes
from rumline_core.server import ThreadedServer


@contextmanager
def serving_admin(context):
    """Gives its URL."""
    application = admin_app(context.settings, admin_routes(context), [])
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadedServer(application, listener):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
