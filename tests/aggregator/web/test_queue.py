"""Many readers: shared answers, readers who leave, a quick "busy", and a status that never waits its turn."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest

from rumline.admin import admin_app
from rumline_aggregator.api.status import status_route
from rumline_aggregator.context import Context
from rumline_aggregator.web import queue as queue_module
from rumline_aggregator.web.parameters import Parameters
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import json_route
from rumline_core.admin_client import AdminClient
from rumline_core.server import ThreadedServer
from rumline_core.settings import Settings
from testkit.admin import loopback_listener
from testkit.command import eventually
from testkit.store import open_store

LONG = "SELECT sum(sleepEachRow(0.05)) FROM numbers(10000) SETTINGS max_block_size = 1"


class Asked(Parameters):
    question: str


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture
def server(store):
    """Each question is worked on until `release` is set, except one that is SQL."""
    state = SimpleNamespace(begun=[], release=threading.Event())

    def answer(context, given) -> str:
        state.begun.append(given.question)
        if given.question.startswith("SELECT"):
            return store.query(given.question, in_background=True)
        assert state.release.wait(60)
        return given.question * 1000  # long enough to be compressed

    context, state.queue = Context(Settings(), store), QueryQueue(lambda: None, store.cancel)
    routes = [json_route(context, state.queue, "/ask", Asked, answer), status_route(context, state.queue)]
    with (
        loopback_listener() as (listener, state.url),
        ThreadedServer(admin_app(context.settings, routes, []), listener),
        httpx.Client(base_url=state.url, trust_env=False, timeout=60) as state.http,
        ThreadPoolExecutor(12) as state.pool,
    ):
        state.ask = lambda question: state.pool.submit(state.http.get, "/ask", params={"question": question})
        state.readers = lambda: sum(question.readers for question in [*state.queue._questions.values()])
        yield state
        state.release.set()


def test_equal_questions_share_one_answer_and_the_status_does_not_wait_for_them(server):
    asked = [server.ask(question) for question in "ab" * 5]
    eventually(lambda: server.readers() == 10, "the readers")
    assert server.http.get("/api/status").json()["store"]["up"]
    assert server.http.get("/healthz").status_code == 200
    server.release.set()
    assert [answer.result().json() for answer in asked] == [question * 1000 for question in "ab" * 5]
    assert sorted(server.begun) == ["a", "b"]
    server.ask("a").result()
    assert len(server.begun) == 3


def test_a_reader_who_has_left_costs_nothing_more(server, store):
    def running():
        return store.query("SELECT 1 FROM system.processes WHERE query LIKE 'SELECT sum(sleepEachRow%'")

    def connect(question):
        connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
        connection.sendall(f"GET /ask?{httpx.QueryParams(question=question)} HTTP/1.1\r\n\r\n".encode())
        return connection

    staying = server.ask("stays")
    with connect(LONG):
        eventually(lambda: running() and len(server.begun) == 2, "the statement")
        with connect("waits"):
            eventually(lambda: server.readers() == 3, "the third reader")
        eventually(lambda: server.readers() == 2, "the third reader to leave")
    eventually(lambda: not running(), "the statement to stop")
    server.release.set()
    assert staying.result().status_code == 200
    assert sorted(server.begun) == [LONG, "stays"]


def test_beyond_capacity_the_answer_is_busy_and_work_that_had_begun_is_kept(server, monkeypatch):
    asked = [server.ask(question) for question in "ab"]
    eventually(lambda: len(server.begun) == 2, "the work")
    asked.append(server.ask("c"))
    eventually(lambda: server.readers() == 3, "the third reader")
    monkeypatch.setattr(queue_module, "BACKLOG_S", 0)
    assert server.ask("d").result().json()["busy"]
    assert not any(answer.done() for answer in asked)

    monkeypatch.setattr(queue_module, "RETURN_S", 60)
    monkeypatch.setattr(queue_module, "PATIENCE_S", 0)
    refusals = [answer.result() for answer in asked]
    assert {(refusal.status_code, refusal.headers["retry-after"]) for refusal in refusals} == {(503, "5")}
    monkeypatch.setattr("rumline_core.admin_client.time.sleep", lambda _: server.release.set())
    for _ in range(2):  # readers come back one by one
        assert AdminClient(server.url).get("/ask", question="a") == "a" * 1000
    assert sorted(server.begun) == ["a", "b"]


def test_a_reader_who_is_alone_is_never_told_busy(server, monkeypatch):
    monkeypatch.setattr(queue_module, "PATIENCE_S", 0)
    assert server.ask("SELECT sleep(0.3)").result().status_code == 200


def test_a_statement_that_the_store_cannot_read_is_reported_as_our_fault(server):
    answer = server.ask("SELECT absent FROM events").result()
    assert (answer.status_code, "a fault in Rumline" in answer.json()["error"]) == (500, True)
