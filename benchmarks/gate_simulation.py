"""How often the pair gate is right, by seeded simulation, beside a comparison of two medians of 5.

    python -m benchmarks.gate_simulation [--runs 5000] [--recorded PAIRS.csv] [--seed 1]

PAIRS.csv holds pairs of unchanged code, in the columns metric, base and head.
Exits with 1 if a figure misses its target.
"""

import argparse
from pathlib import Path

from testkit.gate.simulation import SYNTHETIC, coverage, misses, recorded, study


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--recorded", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    noises = {
        f"recorded {name}": recorded(options.recorded, name) for name in ("lcp", "cpu") if options.recorded
    }

    print(f"{options.runs:,} runs a cell, seed {options.seed}. In brackets: median of 5.\n")
    print(
        "| Noise | Fails at 0% | Fails at 8% | Fails at +12% | Fails at +16% | Lowest coverage "
        "| Passes at 0% | Median pairs at 0% | Slow tail noticed | False tail warnings |\n"
        + "|---" * 10
        + "|"
    )
    missed = []
    for name, noise in (noises | SYNTHETIC).items():
        rates = study(noise, options.runs, options.seed)
        same = rates["same"]
        cells = [
            name,
            f"{same.fails:.2%} ({same.median_of_5_fails:.1%})",
            *(f"{rates[at].fails:.1%} ({rates[at].median_of_5_fails:.0%})" for at in ("edge", "+12", "+16")),
            f"{coverage(rates):.1%}",
            f"{same.passes:.1%}",
            f"{same.median_pairs:.0f}",
            f"{rates['tail'].noticed:.1%}",
            f"{same.warns:.1%}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
        missed += [f"{name}: {target}" for target in misses(rates, name == "recorded lcp")]
    for line in missed:
        print(f"MISSED {line}")
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
