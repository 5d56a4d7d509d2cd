"""Comparisons and canaries on the model of real visitors, with every check on.

    python -m benchmarks.compare.visitors [--runs 300] [--seed 0] [--every 1] [--only TEXT]

Releases are split by person. Exits with 1 if a figure misses its target.
"""

import argparse
import statistics
from collections import Counter

from rumline_aggregator.analysis.rows import APDEX
from testkit.samples import canary_verdicts, split_by_person

MIN_COVERAGE = 0.92
MAX_FALSE_FAILS = 0.01
MIN_POWER = 0.9
VIEWS_A_DAY = 8000  # by about 1,200 people
PRO_IN_BRAZIL = {"country": "BR", "tag.plan": "pro"}  # 2.6% of the visitors


def equal_releases(seeds, _):
    verdicts, intervals = Counter(), Counter()
    for seed in seeds:
        judgement = split_by_person(seed, VIEWS_A_DAY)
        verdicts[judgement.verdict] += 1
        for scope, checked in (("app", judgement.overall), ("name", judgement.names["/page-0", "load"])):
            changes = {outcome.check.name: outcome.change for outcome in checked.outcomes}
            for figure, change in (changes | {"APDEX": checked.figures.matched(APDEX).share()}).items():
                if change.low is not None:
                    intervals[figure, scope, change.low <= 0 <= change.high] += 1
    coverage = {
        f"{figure} of the {scope}": covered / (covered + intervals[figure, scope, False])
        for (figure, scope, holds), covered in intervals.items()
        if holds
    }
    shares = ", ".join(f"{title} {share:.1%}" for title, share in coverage.items())
    met = verdicts["fail"] <= MAX_FALSE_FAILS * len(seeds) and min(coverage.values()) >= MIN_COVERAGE
    return f"{dict(verdicts)}. Intervals that cover zero: {shares}", met


def slower_releases(seeds, _):
    cases = {
        "all 25% slower": (VIEWS_A_DAY, {}, {"time": 1.25}),
        "LCP doubles": (VIEWS_A_DAY, {}, {"lcp": 2}),
        "2.6% of the visitors 2.5 times as slow, at 30,000 views": (30_000, PRO_IN_BRAZIL, {"time": 2.5}),
    }
    fails = {
        title: sum(split_by_person(seed, views, where, **factors).verdict == "fail" for seed in seeds)
        for title, (views, where, factors) in cases.items()
    }
    return f"fails: {fails}", fails["LCP doubles"] >= MIN_POWER * len(seeds)


def slower_canaries(seeds, every_min):
    """25% slower, on 10% of 10 page views a second. The first pass or fail counts, as for the command."""
    ends = [
        next(
            (
                poll
                for poll in canary_verdicts(seed, 10, 0.1, every_min, time=1.25)
                if poll[1] != "inconclusive"
            ),
            None,
        )
        for seed in seeds
    ]
    minutes = [minute for minute, verdict in filter(None, ends) if verdict == "fail"]
    passes = sum(verdict == "pass" for _, verdict in filter(None, ends))
    text = (
        f"{len(minutes)} fail, after {statistics.median(minutes or [0])} minutes in the median; {passes} pass"
    )
    return text, len(minutes) >= MIN_POWER * len(seeds)


def equal_canaries(seeds, every_min):
    """On 10% of 10 page views a second. They are polled for all of the two hours, even after a pass."""
    counts = Counter()
    for done, seed in enumerate(seeds, 1):
        counts.update({verdict for _, verdict in canary_verdicts(seed, 10, 0.1, every_min)})
        text = f"{counts['fail']} ever fail, {counts['pass']} ever pass"
        print(f"  of {done} so far, {text}", flush=True)
    return text, counts["fail"] <= MAX_FALSE_FAILS * len(seeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--every", type=int, default=1, help="the minutes between polls of a canary")
    parser.add_argument("--only", default="", help="the scenarios whose name holds this")
    options = parser.parse_args()
    missed = []
    for scenario in (equal_releases, slower_releases, slower_canaries, equal_canaries):
        if options.only in scenario.__name__:
            text, met = scenario(range(options.seed, options.seed + options.runs), options.every)
            print(f"{scenario.__name__}, {options.runs} runs: {text}", flush=True)
            missed += [] if met else [scenario.__name__]
    if missed:
        raise SystemExit(f"Missed the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
