"""How often the release comparison is right, by seeded simulation.

    python -m benchmarks.compare.accuracy [--runs 100] [--seed 0]

Exits with 1 if a figure misses its target.
"""

import argparse

from testkit.releases import outcomes

# Arguments of `releases`, and a target: an outcome, and the least and the greatest share of runs with it.
SCENARIOS = {
    "One name +25%": ({"one": {"rise": 0.25}}, ("named", 0.95, 1)),
    "Identical": ({}, ("fail", 0, 0.02)),
    "Phones 30% to 70%": ({"every": {"phones": 0.7}}, ("fail", 0, 0.02)),
    "One name +25%, 20 events a name": ({"count": 20, "one": {"rise": 0.25}}, ("inconclusive", 1, 1)),
    "Identical, 20 events a name": ({"count": 20}, ("inconclusive", 1, 1)),
    "A lone name +25%, 20 events": ({"names": 1, "count": 20, "one": {"rise": 0.25}}, ("inconclusive", 1, 1)),
    "One name +25%, phones 30% to 5%": ({"every": {"phones": 0.05}, "one": {"rise": 0.25}}, None),
    "One name +25%, 200 events a name": ({"count": 200, "one": {"rise": 0.25}}, None),
    "One name +12%": ({"one": {"rise": 0.12}}, None),
    "All names +8%, the tolerance": ({"every": {"rise": 0.08}}, None),
    "All names +12%": ({"every": {"rise": 0.12}}, None),
    "One name: 1 event in 20 takes 5 times as long": ({"one": {"rise": 4, "affected": 0.05}}, None),
    "One name: errors 1% to 5%": ({"one": {"errors": 0.05}}, None),
}
OUTCOMES = ("fail", "named", "inconclusive", "pass")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    print(f"| Of {options.runs} runs | Fail | with the right name and stage first | Inconclusive | Pass |")
    print("|---|---|---|---|---|")
    missed = []
    for title, (scenario, target) in SCENARIOS.items():
        counts = outcomes(range(options.seed, options.seed + options.runs), **scenario)
        shown = {**counts, **({} if "rise" in scenario.get("one", {}) else {"named": "–"})}
        print(f"| {title} | {' | '.join(str(shown.get(outcome, 0)) for outcome in OUTCOMES)} |", flush=True)
        if target and not target[1] <= counts[target[0]] / options.runs <= target[2]:
            missed.append(title)
    if missed:
        raise SystemExit(f"Missed the target: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
