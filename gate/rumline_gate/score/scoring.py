"""From a table and the user's choices to the scores."""

from collections import defaultdict

import numpy as np

from rumline_core.clock import format_time
from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.score.choices import Choices, pick
from rumline_gate.score.explanation import metric_overlap, page_scores
from rumline_gate.score.gaps import Weighting, weigh
from rumline_gate.score.grid import Grid, build_grid, builds_on, on_platform, select_pages
from rumline_gate.score.platforms import combine, platform_shares
from rumline_gate.score.reference import choose_references
from rumline_gate.score.result import BuildScore, BuildScores, CombinedScore, Reference, Unscored
from rumline_gate.score.samples import Indexes, Samples, read_samples
from rumline_gate.tables import Table

NO_REFERENCE = "no reference build was measured on this platform"
_FEW_REFERENCE_SAMPLES = 5


def score_table(table: Table, choices: Choices) -> BuildScores:
    warnings = list(table.notices)
    samples = read_samples(table, choices, warnings)
    chosen = choose_references(samples, choices, warnings)
    shares = platform_shares(choices.weights, samples.platforms, warnings)
    pages = np.array(pick(choices.pages, samples.pages, "page", "--pages") or range(len(samples.pages)))
    shown = set(pick(choices.builds, samples.builds, "build", "--build") or range(len(samples.builds)))
    if not any(map(len, chosen)):
        raise NotMeasuredError("the reference has no samples: all its values are empty")

    outcomes: dict[int, list[BuildScore | Unscored]] = defaultdict(list)
    references: dict[int, Reference] = {}
    for platform in sorted(range(len(chosen)), key=lambda at: samples.platforms[at]):
        name, reference, reason = samples.platforms[platform] or None, chosen[platform], NO_REFERENCE
        if len(reference):
            grid = select_pages(build_grid(samples, platform, reference, pages, warnings), choices)
            if grid.pages:
                weighting = weigh(grid, choices)
                references[platform] = _reference(samples, name, reference, grid, weighting, warnings)
                for row, build in enumerate(grid.builds.tolist()):
                    if build in shown:
                        outcomes[build].append(
                            _outcome(samples, references[platform], grid, weighting, row, choices.explain)
                        )
                continue
            reason = "no page is both in the reference and among those chosen"
        for build in shown.intersection(builds_on(samples, platform).tolist()):
            outcomes[build].append(Unscored(samples.builds[build], name, reason))
    if not references:
        raise InputError(
            "no page is both in the reference and among those chosen; see --pages and --min-coverage"
        )

    order = [build for build in samples.build_order().tolist() if build in shown]
    comparable = {reference.platform for reference in references.values()}
    latest = [build for build in order if any(outcome.platform in comparable for outcome in outcomes[build])]
    pooled = set(np.concatenate(chosen).tolist())
    latest = [build for build in latest if build not in pooled] or latest
    listing: list[BuildScore | CombinedScore | Unscored] = []
    for build in order:
        listing += outcomes[build]
        if shares:
            scores = [outcome for outcome in outcomes[build] if isinstance(outcome, BuildScore)]
            listing.append(combine(samples.builds[build], scores, shares))
    scored_pages = {platform: list(reference.pages) for platform, reference in references.items()}
    return BuildScores(
        scores=tuple(entry for entry in listing if isinstance(entry, BuildScore)),
        combined=tuple(entry for entry in listing if isinstance(entry, CombinedScore)),
        unscored=tuple(entry for entry in listing if isinstance(entry, Unscored)),
        latest_build=samples.builds[(latest or order)[-1]],
        references=tuple(references.values()),
        metrics=tuple(samples.metrics),
        missing=choices.missing,
        weights=shares,
        overlap=metric_overlap(samples, scored_pages) if choices.explain else None,
        warnings=tuple(warnings),
    )


def _reference(
    samples: Samples,
    platform: str | None,
    builds: Indexes,
    grid: Grid,
    weighting: Weighting,
    warnings: list[str],
) -> Reference:
    rows = np.isin(grid.builds, builds)
    thin = int((grid.counts[rows].sum(axis=0) < _FEW_REFERENCE_SAMPLES).sum())
    if thin:
        warnings.append(
            f"the reference{on_platform(platform)} has under {_FEW_REFERENCE_SAMPLES} samples for {thin} of "
            f"{len(grid.pages)} pages, so their scores are coarse; pool more builds"
        )
    categories = None
    if (labels := weighting.categories) is not None:
        categories = tuple(
            tuple(grid.pages[at] for at in np.flatnonzero(labels == label)) for label in np.unique(labels)
        )
        if len(categories) == 1 and (grid.counts == 0).any():
            warnings.append(
                f"all pages{on_platform(platform)} are in one category, "
                "so a build's score is the mean of the pages that it has"
            )
    return Reference(
        platform, tuple(samples.builds[at] for at in grid.builds[rows]), tuple(grid.pages), categories
    )


def _outcome(
    samples: Samples, reference: Reference, grid: Grid, weighting: Weighting, row: int, explain: bool
) -> BuildScore | Unscored:
    build = grid.builds[row]
    name = samples.builds[build]
    if row in weighting.refusals:
        return Unscored(name, reference.platform, weighting.refusals[row])
    weights, counts = weighting.weights[row], grid.counts[row]
    used, spread = weights > 0, counts > 1
    time_ms = samples.build_times_ms[build]
    # Rounding hides the order of summation: a reference scores 0.5 against itself, not 0.49999999999999994.
    return BuildScore(
        build=name,
        platform=reference.platform,
        score=round(float(weights[used] @ weighting.scores[row, used]), 9),
        sd=round(float(np.average(grid.sds[row, spread], weights=weights[spread])), 9)
        if spread.any()
        else None,
        imputed=tuple(grid.pages[at] for at in np.flatnonzero(used & (counts == 0))),
        imputation_sd=round(float(weighting.imputation_sds[row]), 9),
        missing=tuple(grid.pages[at] for at in np.flatnonzero(counts == 0)),
        samples=int(counts.sum()),
        is_reference=name in reference.builds,
        timestamp=None if np.isnan(time_ms) else format_time(int(time_ms)),
        release=", ".join(sorted(samples.build_releases[build])) or None,
        pages=page_scores(grid, weighting, row) if explain else None,
    )
