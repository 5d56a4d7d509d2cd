"""Fixtures and rules for the whole suite."""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from testkit.browser import chromium  # noqa: F401
from testkit.scheduling import FromBothEnds
from testkit.shared import ROOT, SHARED
from testkit.topologies import store  # noqa: F401

# The same examples at every run, and no deadline, which a busy machine would miss at random.
settings.register_profile(
    "rumline",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("rumline")

# Besides these, a test is slow if it says so with the marker.
SLOW_FOLDERS = [ROOT / "tests/e2e", ROOT / "tests/snippet"]
SLOW_FIXTURES = {"chromium", "service"}

_skipped = []


def pytest_xdist_make_scheduler(config, log):
    return FromBothEnds(config, log) if config.option.dist == "loadfile" else None


def pytest_ignore_collect(collection_path, config):
    """The quick tier need not import the folders of which it runs nothing."""
    return (config.option.markexpr == "not slow" and collection_path in SLOW_FOLDERS) or None


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported and collected stays to the end, so the garbage collector need not go through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if (
            any(map(item.path.is_relative_to, SLOW_FOLDERS))
            or SLOW_FIXTURES & set(item.fixturenames)
            or "two_shards" in item.name
        ):
            item.add_marker("slow")


def pytest_collectreport(report):
    if report.skipped:
        _skipped.append(report.nodeid)


def pytest_runtest_logreport(report):
    if report.skipped:
        _skipped.append(report.nodeid)


def _skips_are_failures():
    return os.environ.get("CI", "").lower() in {"true", "1"} and SHARED.is_dir()


def pytest_sessionfinish(session):
    if _skipped and _skips_are_failures() and session.exitstatus == pytest.ExitCode.OK:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    if _skipped and _skips_are_failures():
        terminalreporter.write_line(f"No test may be skipped in CI: {', '.join(_skipped)}", red=True)
