import pytest

from rumline_core.chromium import find_chromium
from rumline_core.errors import InputError


def program(path):
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return path


def test_the_argument_comes_before_the_variable_and_that_before_the_path(tmp_path, monkeypatch):
    on_path, in_variable, given = (program(tmp_path / name) for name in ("google-chrome", "second", "first"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("RUMLINE_CHROMIUM", raising=False)
    assert find_chromium() == on_path
    monkeypatch.setenv("RUMLINE_CHROMIUM", str(in_variable))
    assert find_chromium() == in_variable
    assert find_chromium(given) == given


def test_a_named_browser_that_is_missing_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("RUMLINE_CHROMIUM", str(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"RUMLINE_CHROMIUM .*absent"):
        find_chromium()
