"""How often a budget near its limit changes status, and how soon one that is broken is reported.

python -m benchmarks.budgets --weeks 4
"""

import argparse

import numpy as np

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from testkit.budgets import Site

RATIOS = (0.95, 0.975, 1, 1.025, 1.05)
RATIOS_BEFORE = (0.5, 0.8, 0.95)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=4)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--every", type=int, default=30, help="seconds between judgements; the timer's is 30")
    options = parser.parse_args()
    step_ms = 1000 * options.every
    span_ms = options.weeks * 7 * DAY_MS
    for title, page in (("The whole site", None), ("Its busiest page", 0)):
        site = Site(options.seed, span_ms, page)
        print(f"{title}: {1000 * len(site.times_ms) / span_ms:.2f} views a second")
        for ratio in RATIOS:
            changes = site.changes(ratio, step_ms)
            print(
                f"  p75 at {ratio:.1%} of the limit: {changes} changes in {options.weeks} weeks", flush=True
            )
        # So far apart that the runs share no page view, and that every time of day is tried.
        starts_ms = range(2 * HOUR_MS, span_ms - HOUR_MS, 7 * HOUR_MS // 2)
        for ratio in RATIOS_BEFORE:
            delays_ms = [site.delay_ms(ms, step_ms, ratio) for ms in starts_ms]
            found_ms = [ms for ms in delays_ms if ms is not None]
            print(
                f"  from {ratio:.0%} to 125%: reported in time in {len(found_ms)} of {len(delays_ms)}, "
                f"median {np.median(found_ms) / MINUTE_MS:.0f} min",
                flush=True,
            )


if __name__ == "__main__":
    main()
