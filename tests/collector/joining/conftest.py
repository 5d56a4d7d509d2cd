import secrets

import pytest

from tests.collector.joining.collectors import open_collector


@pytest.fixture
def app():
    """Tests share the store, each under an app of its own."""
    return f"app-{secrets.token_hex(4)}"


@pytest.fixture
def collector(tmp_path, store):
    with open_collector(tmp_path, store) as collector:
        yield collector
