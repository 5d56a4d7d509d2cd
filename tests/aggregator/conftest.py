import itertools

import pytest

from tests.support.store import open_store

_numbers = itertools.count()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store


@pytest.fixture
def app():
    """Tests that share a store each use an app of their own."""
    return f"app-{next(_numbers)}"
