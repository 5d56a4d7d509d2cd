"""The fixture `store`, which runs a module's tests on one engine and again through two shards.

`-k one_engine` or `-k two_shards` chooses one.
"""

import atexit
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import pytest

from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.clickhouse import running_front
from testkit.store import new_database, open_store

# For a test whose kinds of statement other tests of its file send through two shards already.
on_one_engine = pytest.mark.parametrize("store", ["one_engine"], indirect=True)


@cache
def cluster_front():
    """The URL of a front that knows the clusters of testkit.clusters, for all tests of this process."""
    stack = ExitStack()
    atexit.register(stack.close)
    directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    return stack.enter_context(running_front(directory / "clickhouse"))


@contextmanager
def open_two_shards():
    """A new database, reached through the real HTTP client and Distributed tables."""
    with Store(Settings(clickhouse=new_database(cluster_front()), cluster="two_shards")) as store:
        store.migrate()
        yield store
        # Its tables have background work, even when nothing reads them.
        store.execute(f"DROP DATABASE {store.database}")


@pytest.fixture(scope="module", params=["one_engine", "two_shards"])
def store(request, tmp_path_factory):
    sharded = request.param == "two_shards"
    with open_two_shards() if sharded else open_store(tmp_path_factory.mktemp("store")) as store:
        yield store
