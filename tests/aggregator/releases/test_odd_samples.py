"""Samples that are tiny, lopsided or all alike still give an answer whose figures are numbers."""

import json

import numpy as np
import pytest

from rumline_aggregator.analysis.explanation import explain_samples
from rumline_aggregator.analysis.rows import Sample
from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.releases.answers import figures_answer, name_answer
from rumline_aggregator.releases.reasons import reason
from rumline_aggregator.releases.verdict import Criteria, judge
from rumline_core.model.datasets import TIMINGS
from rumline_core.settings import Settings
from testkit.samples import AUDIENCE_LABELS, PAGE_LABELS, rows_of

pytestmark = pytest.mark.filterwarnings("error")


def odd_sample(rng):
    size = rng.choice([1, 2, 12, 60, 300])
    people, audiences, pages = (
        rng.integers(rng.choice(limits), size=size) for limits in ([1, 9, 999], [1, 40], [1, 3])
    )
    totals_ms = rng.choice([0, 100, 600_000]) * rng.lognormal(0, rng.choice([0, 2]), size)
    outcomes = rng.choice([[0, 0, 0, 0], [0, 1, 2, 3], [1, 1, 1, 1], [3, 3, 3, 3]])[
        rng.integers(4, size=size)
    ]
    times_ms = rng.integers(rng.choice([1, 10**6]), size=size)
    labels = (audiences, AUDIENCE_LABELS), (pages, PAGE_LABELS)
    return Sample({TIMINGS: rows_of(totals_ms.round(), outcomes, people, *labels, times_ms=times_ms)})


@pytest.mark.parametrize("seed", range(5))
def test_every_figure_is_finite(seed):
    rng, settings = np.random.default_rng(seed), Settings()
    for run in range(12):
        base, head = odd_sample(rng), odd_sample(rng)
        judgement = judge(base, head, Criteria(canary=run % 2 == 0), 200, together=run % 3 == 0)
        findings = [
            *judgement.segments,
            *explain_samples(base, head, TimeRange(0, 1), skip_dips=True).findings,
        ]
        answers = [
            figures_answer(judgement.overall, settings),
            *(name_answer(page, checked, settings) for page, checked in judgement.names.items()),
            *judgement.culprits(),
            *(finding.answer() for finding in findings),
        ]
        assert json.dumps([answer.model_dump() for answer in answers], allow_nan=False)
        assert reason(judgement).endswith(".")
