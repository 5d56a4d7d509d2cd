"""Simulated histories of builds with pages hidden, and the error of imputing them."""

from dataclasses import dataclass

import numpy as np

import rumline


@dataclass(frozen=True)
class Scenario:
    """Sizes are standard deviations of the logarithm of the load time."""

    builds: int = 100
    pages: int = 30
    samples: int = 25
    parts: int = 3  # of the code, such as layout, script and network; each page leans on them differently
    shared_step: float = 0.01  # of each part's random walk, from build to build
    page_step: float = 0.0  # of a walk that only one page follows
    run_noise: float = 0.005  # common to one page's samples in one build
    sample_noise: float = 0.05
    hidden: float = 0.2


def simulate(scenario, rng):
    """Whole-millisecond load times by build, page and sample."""
    builds, pages, samples = scenario.builds, scenario.pages, scenario.samples
    walks = rng.normal(0, scenario.shared_step, (builds, scenario.parts)).cumsum(axis=0)
    leanings = rng.dirichlet(np.full(scenario.parts, 0.5), pages) * rng.uniform(0, 2, (pages, 1))
    levels = rng.normal(np.log(600), 0.6, pages) + walks @ leanings.T
    levels += rng.normal(0, scenario.page_step, (builds, pages)).cumsum(axis=0)
    levels += rng.normal(0, scenario.run_noise, (builds, pages))
    return np.exp(levels[:, :, None] + rng.normal(0, scenario.sample_noise, (builds, pages, samples))).round()


def errors(scenario, seed):
    """For each build that lacks pages and has a score: both methods' errors, and the stated uncertainty."""
    rng = np.random.default_rng(seed)
    loads = simulate(scenario, rng)
    hidden = rng.random(loads.shape[:2]) < scenario.hidden
    hidden[0] = False  # the reference

    # Page scores straight from the definition, so that the truth does not rest on the code under test.
    differences = np.sign(loads[:, :, :, None] - loads[0][None, :, None, :])
    page_scores = (differences.mean(axis=(2, 3)) + 1) / 2
    rows = [
        {"build": build, "page": f"page-{page}", "loadtime": loads[build, page].tolist()}
        for build, page in np.argwhere(~hidden).tolist()
    ]
    result = rumline.build_score(rows, reference=0)
    found = []
    for score in result.scores:
        if score.imputed:
            truth, kept = page_scores[int(score.build)], ~hidden[int(score.build)]
            found.append((score.score - truth.mean(), truth[kept].mean() - truth.mean(), score.imputation_sd))
    return np.array(found).reshape(-1, 3), len(result.unscored)


def measure(scenario, seeds):
    runs = [errors(scenario, seed) for seed in seeds]
    imputed, averaged, stated = np.vstack([found for found, _ in runs]).T
    return {
        "imputed": float(np.sqrt(np.mean(imputed**2))),
        "averaged": float(np.sqrt(np.mean(averaged**2))),
        "covered": float(np.mean(np.abs(imputed) <= 2 * stated)),
        "refused": sum(refused for _, refused in runs) / (len(runs) * scenario.builds),
    }
