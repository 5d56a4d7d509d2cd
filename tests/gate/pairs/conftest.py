import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from rumline.main import main


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_folder_and_no_ci(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("RUMLINE_GATE_", "RUMLINE_PAIR_", "GITHUB_", "CI_COMMIT_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))


@pytest.fixture
def gate(monkeypatch, capsys):
    """`rumline gate ...`, in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rumline", "gate", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(int(stop.value.code or 0), *capsys.readouterr())

    return run


@pytest.fixture
def sample():
    """A record of format 1, as the first release wrote it. The file is never to be changed."""
    return json.loads((Path(__file__).parent / "samples/pair-record-1.json").read_text(encoding="utf-8"))
