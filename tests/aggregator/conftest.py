import itertools

import pytest

_numbers = itertools.count()


@pytest.fixture
def app():
    """Tests that share a store each use an app of their own."""
    return f"app-{next(_numbers)}"
