"""How much imputation helps the build score, on simulated histories with 20% of the pages hidden.

    python -m benchmarks.score_imputation [--histories 20]

The truth is a build's score with all its pages. It is compared with the mean of the pages that remain.
"""

import argparse

from testkit.gate.imputation import Scenario, measure

SCENARIOS = {
    "three shared causes": Scenario(),
    "one shared cause": Scenario(parts=1),
    "13 pages": Scenario(pages=13),
    "20 builds": Scenario(builds=20),
    "8 builds": Scenario(builds=8),
    "noisy runs": Scenario(run_noise=0.02),
    "unrelated pages": Scenario(shared_step=0, page_step=0.01),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=20)
    seeds = range(1000, 1000 + parser.parse_args().histories)
    print("| History | RMS error, averaged | RMS error, imputed | Ratio | Truth within ± | Refused |")
    print("|---|---|---|---|---|---|")
    for name, scenario in SCENARIOS.items():
        figures = measure(scenario, seeds)
        print(
            f"| {name} | {figures['averaged']:.4f} | {figures['imputed']:.4f} "
            f"| {figures['imputed'] / figures['averaged']:.2f} | {figures['covered']:.0%} "
            f"| {figures['refused']:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
