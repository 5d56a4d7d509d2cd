import socket

import pytest

from rumline_core.clock import DAY_MS, HOUR_MS, now_ms
from testkit.on_call import Team
from testkit.services.mail import running_mail_server
from testkit.services.proxy import running_services
from testkit.store import open_store
from testkit.webhook import running_webhook


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """These tests name real services. Whatever the code under test does, nothing may reach them."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost", "::1"):
            raise socket.gaierror(f"the tests do not resolve {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)


@pytest.fixture
def services(monkeypatch):
    with running_services() as services:
        for name, value in services.environment.items():
            monkeypatch.setenv(name, value)
        yield services


@pytest.fixture
def webhook():
    with running_webhook() as webhook:
        yield webhook


@pytest.fixture
def mail():
    with running_mail_server() as server:
        yield server


@pytest.fixture
def team(store, app):
    """Makes a Team from its URLs and settings. What earlier tests left is deleted first."""
    for table in ("incidents", "notifications", "budget_changes"):
        if store.query(f"SELECT 1 FROM {table} LIMIT 1"):
            store.execute(f"TRUNCATE TABLE {store.local_table(table)}")
    start_ms = (now_ms() // DAY_MS - 2) * DAY_MS + 14 * HOUR_MS
    return lambda *notify, **settings: Team(store, app, start_ms, notify=notify, **settings)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store
