import pytest

from tests.support.service import running_service

CONFIG = """
keep_bots = true
refresh = 2
workers = 2

[limits]
apps = 100
"""


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    """Tests share it, each under apps of its own."""
    with running_service(tmp_path_factory.mktemp("peers"), config=CONFIG) as running:
        yield running
