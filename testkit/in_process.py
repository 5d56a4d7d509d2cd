"""The `rumline` command in the test's own process, with its real handling of errors and exit codes."""

import json
import os
import re
import sys
from dataclasses import dataclass

import pytest

from rumline.main import main


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def rumline(capsys, monkeypatch):
    """The variables of the CI job that runs these tests are hidden from the command."""
    for name in list(os.environ):
        if re.fullmatch(r"(GITHUB|CI)_.*|RUMLINE_.*_TOKEN", name):
            monkeypatch.delenv(name)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rumline", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run
