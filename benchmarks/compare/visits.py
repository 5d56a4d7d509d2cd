"""The release comparison with all its checks, on events that come in visits.

    python -m benchmarks.compare.visits [--runs 200] [--seed 0] [--only TEXT]

Visits have ceil(lognormal(1.5, 1.2)) events and a pace with a log-sd of 0.7; each event adds 0.5. Each visit
begins with a load, which has a network wait and vitals. Exits with 1 if a figure misses its target.
"""

import argparse
from collections import Counter

import numpy as np

from benchmarks.incidents.site import AUDIENCE_LABELS, AUDIENCES, PAGE_LABELS, PAGES, SHARES, SLOWNESS
from rumline_aggregator.analysis.measures import CLS, ERRORS, INP, LCP, MEASURES, NETWORK, TIME
from rumline_aggregator.analysis.observations import Observations, changes
from rumline_aggregator.compare.findings import relative_change
from rumline_aggregator.compare.releases import judge_releases
from rumline_aggregator.compare.samples import NameSamples, Sample
from rumline_aggregator.compare.search import Difference, Selection
from rumline_core.model.dimensions import STRATA
from rumline_core.model.events import OUTCOMES

HIT = {"country": "BR", "tag.plan": "pro"}  # 2.6% of the visits
# Arguments of `compared`, and the least and the greatest share of runs that may have the right failure.
SCENARIOS = {
    "Identical, 5,000 events": ({"events": 5000}, (0, 0.02)),
    "Identical, 5,000 events of one name": ({"events": 5000, "names": 1}, (0, 0.02)),
    "Identical, 30,000 events": ({"events": 30_000}, (0, 0.02)),
    "LCP doubles, 5,000 events": ({"events": 5000, "factors": {LCP: 2}}, (0.95, 1)),
    "The network wait doubles, 5,000 events": ({"events": 5000, "factors": {NETWORK: 2}}, (0.95, 1)),
    "2.6% of the visits 2.5 times as slow, 15,000 events": ({"events": 15_000, "hit": 2.5}, (0, 1)),
    "2.6% of the visits 2.5 times as slow, 30,000 events": ({"events": 30_000, "hit": 2.5}, (0.9, 1)),
}
MIN_COVERAGE = 0.92

_STRATA = np.unique([[own[name] for name in STRATA] for own in AUDIENCES], axis=0, return_inverse=True)[
    1
].ravel()
_TYPICAL = {NETWORK: 200, LCP: 1400, INP: 80, CLS: 0.02}


class Release:
    """One release's events, as the comparison would read them from the store."""

    def __init__(self, rng, events, names, factors, hit):
        sizes = np.ceil(rng.lognormal(1.5, 1.2, events)).astype(np.int64)
        visits = np.repeat(np.arange(events), sizes)[:events]
        audiences = rng.choice(len(AUDIENCES), events, p=SHARES)[visits]
        popularity = 1 / np.arange(1, names + 1)
        pages = np.sort(visits * names + rng.choice(names, events, p=popularity / popularity.sum())) % names
        paces = np.log(SLOWNESS[audiences]) + rng.normal(0, 0.7, events)[visits]
        self.failed = rng.random(events) < np.where(rng.random(events) < 0.02, 0.3, 0.005)[visits]
        self.columns = np.zeros(events, np.int64), visits, audiences, pages, AUDIENCE_LABELS, PAGE_LABELS
        typical = {TIME: 200 * (1 + pages % 3) * np.where(AUDIENCE_LABELS.matching(HIT), hit, 1)[audiences]}
        self.values = {
            measure: np.maximum(own * factors.get(measure, 1) * rng.lognormal(paces, 0.5), measure.floor)
            for measure, own in (typical | _TYPICAL).items()
        }

    def read(self, span, measures, where, max_events):
        loads = changes(self.columns[1])
        return {
            measure: Observations(measure, np.log(own), *self.columns).only(
                ~self.failed if measure is TIME else loads
            )
            for measure, own in self.values.items()
        } | {ERRORS: Observations(ERRORS, 1.0 * self.failed, *self.columns)}

    def break_down(self, span, measure, where, max_events):
        return None

    def sample(self, page):
        _, visits, audiences, pages, *_ = self.columns
        own = pages == page
        outcomes = np.where(self.failed[own], OUTCOMES.index("error"), OUTCOMES.index("ok"))
        return Sample(
            int(own.sum()), _STRATA[audiences[own]], self.values[TIME][own], outcomes, {}, visits[own]
        )


def compared(seed, events, names=20, factors=None, hit=1):
    rng = np.random.default_rng(seed)
    sides = Release(rng, events, names, {}, 1), Release(rng, events, names, factors or {}, hit)
    samples = [
        NameSamples(
            page["kind"], page["name"], 500, _STRATA.max() + 1, *(side.sample(place) for side in sides)
        )
        for place, page in enumerate(PAGES[:names])
    ]
    difference = Difference(*(Selection(side, None) for side in sides), MEASURES.values())
    return judge_releases(samples, events, difference)


def failed_rightly(judgement, factors=None, hit=1, **_):
    if hit > 1:
        return [found.where for found in judgement.segments[:1]] == [HIT]
    return judgement.verdict == "fail" and all(own.name in judgement.overall.failed for own in factors or ())


def covered(judgement):
    """For identical releases: whether each 95% interval holds 0, for the whole app and for one name."""
    for scope, figures in (("", judgement.overall.figures), (", one name", _busiest(judgement))):
        intervals = {
            "typical": figures.log_totals.mean(),
            "p50": figures.totals_ms.quantile(0.5),
            "p95": figures.totals_ms.quantile(0.95),
            "APDEX": figures.apdex(),
            "errors": figures.errors.share(),
        }
        yield from (
            (title + scope, own.low <= 0 <= own.high)
            for title, own in intervals.items()
            if own.low is not None
        )
    for check in judgement.measures:
        _, low, high = relative_change(check.shift)
        yield check.measure.name, low <= 0 <= high


def _busiest(judgement):
    return max(judgement.names, key=lambda pair: pair[0].head.events)[1].figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--only", default="", help="the scenarios whose title holds this")
    options = parser.parse_args()
    print(f"| Of {options.runs} runs | Fail | for the right reason | Inconclusive | Pass |\n{'|---' * 5}|")
    missed, intervals = [], Counter()
    for title, (scenario, (lowest, highest)) in SCENARIOS.items():
        if options.only not in title:
            continue
        counts, identical = Counter(), title.startswith("Identical")
        for seed in range(options.seed, options.seed + options.runs):
            judgement = compared(seed, **scenario)
            counts[judgement.verdict] += 1
            counts["right"] += failed_rightly(judgement, **scenario)
            intervals.update(covered(judgement) if identical else ())
        right = "–" if identical else counts["right"]
        print(
            f"| {title} | {counts['fail']} | {right} | {counts['inconclusive']} | {counts['pass']} |",
            flush=True,
        )
        if not lowest <= counts["right"] / options.runs <= highest:
            missed.append(title)
    for title in dict.fromkeys(title for title, _ in intervals):
        share = intervals[title, True] / (intervals[title, True] + intervals[title, False])
        print(f"Intervals of {title} that cover the truth: {share:.1%}")
        if share < MIN_COVERAGE:
            missed.append(title)
    if missed:
        raise SystemExit(f"Missed the target: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
