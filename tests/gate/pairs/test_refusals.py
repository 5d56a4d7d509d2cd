"""With no figure, every CI tool still prints, writes and pushes that it has none."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rumline.main import app
from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.push import sending

FAILED_RUN = {
    "lighthouseVersion": "12.8.2",
    "runtimeError": {"code": "NO_FCP", "message": "The page did not paint."},
    "audits": {},
    "categories": {},
}


@pytest.fixture(autouse=True)
def _files():
    Path("runs.csv").write_text("build,page,value\na,inbox,\n")
    Path("reports").mkdir()
    Path("reports/failed.json").write_text(json.dumps(FAILED_RUN))


@pytest.mark.parametrize(
    ("command", "field"),
    [
        ("changes runs.csv", "changes"),
        ("changes reports", "groups"),
        ("score runs.csv --reference a", "scores"),
        ("score reports --reference a", "scores"),
        ("lighthouse score reports", "score"),
    ],
)
def test_a_refusal_replaces_an_older_pass(command, field, monkeypatch):
    pushed = []
    monkeypatch.setattr(sending, "_post", lambda _, result: pushed.append(result) or {"new": True})
    Path("report.md").write_text("PASS")
    flags = ["--json", "--markdown", "report.md", "--push", "http://127.0.0.1:8471"]
    ran = CliRunner().invoke(app, [*command.split(), *flags])
    assert isinstance(ran.exception, NotMeasuredError)
    document = json.loads(ran.stdout)
    assert document["verdict"] == "not-measured"
    assert not document[field]
    assert "NOT MEASURED" in Path("report.md").read_text()
    assert [(each.verdict, each.open_regressions) for each in pushed] == [("not-measured", None)]


def test_a_refusal_overwrites_no_input():
    ran = CliRunner().invoke(app, ["changes", "reports", "--html", "reports/failed.json"])
    assert isinstance(ran.exception, InputError)
    assert json.loads(Path("reports/failed.json").read_text()) == FAILED_RUN
