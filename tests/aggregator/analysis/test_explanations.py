"""What explains a dip, on the model of real visitors, and what is named as its cause."""

from dataclasses import replace

import numpy as np
import pytest

from rumline_aggregator.analysis.causes import main_stage, stage_rises
from rumline_aggregator.analysis.explanation import explain_samples
from rumline_aggregator.analysis.rows import APDEX, Sample
from rumline_aggregator.analysis.traffic import Amounts, TimeRange
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.model.datasets import TIMINGS
from testkit.samples import AUDIENCE_LABELS, sample_of
from testkit.visitors import AUDIENCES, Population

START_MS = DAY_MS + HOUR_MS  # of the range, which is ten minutes long
VIEWS = Population(3, 4, seasonal=False).draw(DAY_MS, START_MS + 10 * MINUTE_MS)
LATE = VIEWS["time_ms"] >= START_MS
STAGES = ["request", "render", "paint"]


def among(views, **where):
    return AUDIENCE_LABELS.matching(where)[views["audience"]]


def explained(views, factors=1, *, skip_dips=True, staged=lambda rows: rows):
    whole = Sample({TIMINGS: staged(sample_of(views, time=factors).rows[TIMINGS])})
    base, head = (
        whole.only(lambda rows, late=late: (rows.times_ms >= START_MS) == late) for late in (False, True)
    )
    return explain_samples(base, head, TimeRange(DAY_MS, START_MS), skip_dips=skip_dips)


def moved_to_india(share):
    views = VIEWS.copy()
    moved = LATE & (views["visitor_luck"] < share)
    in_india = [AUDIENCES.index(audience | {"country": "IN"}) for audience in AUDIENCES]
    views["audience"][moved] = np.take(in_india, views["audience"][moved])
    return views


def test_steady_traffic_has_no_finding_and_no_dip():
    found = explained(VIEWS, np.where(among(VIEWS, country="IN"), 5, 1))
    assert (found.findings, found.notes, found.compared) == ([], [], True)


def test_a_surge_from_a_slow_country_is_a_change_of_mix():
    views = moved_to_india(0.6)
    [found] = explained(views, np.where(among(views, country="IN"), 5, 1)).findings
    before, after = (among(views[late], country="IN").mean() for late in (~LATE, LATE))
    assert (found.type, found.where) == ("mix", {"country": "IN"})
    assert (found.share.base, found.share.head) == pytest.approx((before, after), abs=0.01)
    assert found.text.startswith(
        f"India went from {found.share.base:.0%} to {found.share.head:.0%} of the traffic."
    )


def test_a_surge_from_a_country_that_is_no_slower_is_no_finding():
    assert explained(moved_to_india(0.6)).findings == []


def test_a_new_slow_country_is_named():
    views = moved_to_india(0.3)
    views = views[LATE | ~among(views, country="IN")]
    [found] = explained(views, np.where(among(views, country="IN"), 8, 1)).findings
    assert (found.type, found.where, found.text[:15]) == ("new", {"country": "IN"}, "India appeared,")


def test_a_new_slow_page_is_named_with_the_apdex_that_it_cost():
    views = VIEWS[LATE | (VIEWS["page"] != 1)]
    factors = np.where(views["page"] == 1, 20, 1)
    [found] = explained(views, factors).findings
    assert (found.type, found.where, found.text[:17]) == ("new", {"name": "/page-1"}, "/page-1 appeared,")
    rows = sample_of(views, time=factors).rows[TIMINGS]
    assert found.head == pytest.approx(np.nanmean(rows.values_of(APDEX)[rows.times_ms >= START_MS]), abs=0.03)


@pytest.mark.parametrize("where", [{}, {"os": "ios"}])
def test_a_second_dip_is_not_held_against_the_first(where):
    first = (VIEWS["time_ms"] >= START_MS - 45 * MINUTE_MS) & (VIEWS["time_ms"] < START_MS - 7 * MINUTE_MS)
    factors = np.where((first | LATE) & among(VIEWS, **where), 3.3, 1)
    found = explained(VIEWS, factors)
    assert [(finding.where, finding.low < 2.3 < finding.high) for finding in found.findings] == [
        (where, True)
    ]
    assert found.notes[0].startswith("An earlier dip, from 00:1")
    assert explained(VIEWS, factors, skip_dips=False).findings[0].change < 1


def test_a_slowdown_that_began_in_the_base_and_lasts_is_no_dip():
    assert explained(VIEWS, np.where(VIEWS["time_ms"] >= START_MS - 30 * MINUTE_MS, 3, 1)).notes == []


@pytest.mark.parametrize(
    ("dimension", "slowed"),
    [
        ("country", {"US": "request", "DE": "render", "BR": "paint"}),
        ("device", {"desktop": "request", "mobile": "render"}),
    ],
)
def test_audiences_that_are_slowed_in_different_stages_are_separate_findings(dimension, slowed):
    def staged(rows):
        stages_ms = np.repeat(rows.values[:, None] / 3, 3, axis=1)
        for value, stage in slowed.items():
            hit = AUDIENCE_LABELS.matching({dimension: value})[rows.audiences] & (rows.times_ms >= START_MS)
            stages_ms[hit, STAGES.index(stage)] *= 10
        stages = Amounts(STAGES, *np.indices(stages_ms.shape).reshape(2, -1), stages_ms.ravel())
        return replace(rows, values=stages_ms.sum(axis=1), stages=stages)

    findings = explained(VIEWS, staged=staged).findings
    assert sorted((*finding.where.items(), finding.stage) for finding in findings) == sorted(
        ((dimension, value), stage) for value, stage in slowed.items()
    )
    assert [finding.change for finding in findings] == pytest.approx([3] * len(slowed), rel=0.3)


def test_a_stage_that_was_renamed_or_split_added_no_time():
    usual = {"template": 400, "request": 100}
    assert stage_rises(usual, {"render": 400, "request": 180}) == {"request": 80, "render": 0}
    assert main_stage(usual, {"template": 100, "hydrate": 300, "request": 180}) == "request"
    assert stage_rises(usual, {"render": 700, "request": 180}) == pytest.approx(
        {"render": 300, "request": 80}
    )


def test_a_normal_event_has_no_cause_and_a_slow_server_is_one():
    usual = {"scripts": 400, "server": 150}
    assert main_stage(usual, {"scripts": 405, "server": 140}) is None
    assert main_stage(usual, {"scripts": 405, "server": 9000}) == "server"
