"""Choosing the builds that the others are scored against."""

import numpy as np

from rumline_core.clock import DAY_MS, parse_time_ms
from rumline_core.errors import InputError
from rumline_gate.score.choices import REFERENCE_COUNT, Choices, listed, pick, pick_one
from rumline_gate.score.samples import Indexes, Samples

_FAR_DAYS = 30


def choose_references(samples: Samples, choices: Choices, warnings: list[str]) -> list[Indexes]:
    """For each platform, the reference builds that were measured on it."""
    measured = ~np.isnan(samples.values).all(axis=1)
    present = [
        np.unique(samples.build[measured & (samples.platform == at)]) for at in range(len(samples.platforms))
    ]
    if choices.reference_date is not None:
        count = choices.reference_count or REFERENCE_COUNT
        return _around(samples, present, choices.reference_date, count, warnings)
    if choices.reference_release is not None:
        chosen = _of_release(samples, choices.reference_release)
    elif choices.reference:
        chosen = pick(choices.reference, samples.builds, "build", "--reference")
    else:
        builds = [samples.builds[at] for at in samples.build_order()]
        raise InputError(
            "choose a reference with --reference BUILD, --reference-release or --reference-date; "
            f"the builds are {listed(builds)}"
        )
    if empty := [samples.builds[at] for at in np.setdiff1d(chosen, samples.build[measured])]:
        warnings.append(f"the reference has no samples from {listed(empty)}")
    return [np.intersect1d(builds, chosen) for builds in present]


def _of_release(samples: Samples, wanted: str) -> list[int]:
    releases = sorted(frozenset().union(*samples.build_releases))
    if not releases:
        raise InputError("--reference-release needs a column 'release'; name another with --release-column")
    release = releases[pick_one(wanted, releases, "release", "--reference-release")]
    return [at for at, names in enumerate(samples.build_releases) if release in names]


def _around(
    samples: Samples, present: list[Indexes], date: str, count: int, warnings: list[str]
) -> list[Indexes]:
    if len(date) == 8 and date.isdecimal():
        date = f"{date[:4]}-{date[4:6]}-{date[6:]}"
    time_ms = parse_time_ms(date, "--reference-date")
    # A day alone stands for its middle, so that its own builds are nearer than those of the evening before.
    time_ms += DAY_MS // 2 if len(date) == 10 and "-" in date else 0
    distances_ms = np.abs(samples.build_times_ms - time_ms)
    if np.isnan(distances_ms).all():
        raise InputError("--reference-date needs a column 'timestamp'; name another with --timestamp-column")
    dated = [builds[~np.isnan(distances_ms[builds])] for builds in present]
    nearest = [builds[np.argsort(distances_ms[builds], kind="stable")[:count]] for builds in dated]
    days = distances_ms[np.concatenate(nearest)].max(initial=0) / DAY_MS
    if days > _FAR_DAYS:
        warnings.append(f"a reference build is {days:.0f} days from --reference-date")
    return nearest
