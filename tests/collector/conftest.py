import pytest

from testkit.intake import open_intake
from testkit.store import open_store


@pytest.fixture
def intake(tmp_path):
    with open_intake(tmp_path) as intake:
        yield intake


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with open_store(tmp_path_factory.mktemp("store")) as store:
        yield store
