"""What `rumline report` prints of an answer."""

import io
import sys

import pytest

from rumline.main import main
from rumline.reports import fetching
from rumline.reports.model import ReportAnswer
from rumline_aggregator.api.answers.timings import GroupAnswer
from rumline_aggregator.query.results import Group
from rumline_core.model.apdex import Apdex


@pytest.fixture
def printed(monkeypatch):
    """On a terminal that has only ASCII."""
    outcomes = {"ok": 1000, "error": 0, "timeout": 0, "aborted": 0}
    bands = ((100, 997), (None, 3))
    group = GroupAnswer.of(
        Group({"name": "я"}, Apdex(997, 0, 3, 500), outcomes, 3, 60, {}, bands, {}, {})
    ).model_dump(mode="json")
    selection = {"app": "mail", "from": "2026-03-01T11:00:00.000Z", "to": "2026-03-01T12:00:00.000Z"}
    selection |= {"approximate": False, "sampled": False, "notes": []}
    report = ReportAnswer.model_validate(
        dict.fromkeys(("whole_wait", "opportunities", "attribution", "vital_opportunities"))
        | selection
        | {"overall": group, "groups": [group], "vitals": {}, "vital_groups": [], "vital_attribution": {}}
        | {"slow": selection | {"slow_ms": 2000, "count": 3, "examined": 0, "causes": [], "events": []}}
    )
    output = io.BytesIO()
    with monkeypatch.context() as patch:
        patch.setattr(fetching, "read_report", lambda *_: report)
        patch.setattr(sys, "argv", ["rumline", "report"])
        patch.setattr(sys, "stdout", io.TextIOWrapper(output, "ascii", write_through=True))
        with pytest.raises(SystemExit, match=r"^0$"):
            main()
        return output.getvalue().decode()


def test_a_name_that_the_terminal_cannot_show_is_spelt_out(printed):
    assert "\\u044f" in printed


def test_a_band_with_few_events_is_not_rounded_to_none(printed):
    assert ">99% up to 100 ms, <1% longer" in printed


def test_slow_events_that_have_expired_are_given_no_causes(printed):
    assert "Their causes are unknown" in printed
