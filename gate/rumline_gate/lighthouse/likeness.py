"""Whether runs belong together: refusals where the scores mean different things, else warnings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median

import numpy as np

from rumline_core.errors import InputError
from rumline_core.text import listed, quoted
from rumline_gate.lighthouse.pages import host_and_page_of
from rumline_gate.lighthouse.reader import Run

# The index is noisy on one machine too, so only a large gap is pointed out.
_OTHER_MACHINE_RATIO = 1.3
_MAX_OWN_WARNINGS = 5


def require_one_scoring(runs: Sequence[Run]) -> None:
    for run in runs[1:]:
        first = runs[0]
        one, other = quoted(first.path, 200), quoted(run.path, 200)
        if run.form_factor != first.form_factor:
            raise InputError(
                f"the reports mix form factors, which are scored on different curves: {one} is "
                f"{first.form_factor} and {other} is {run.form_factor}"
            )
        if run.scoring != first.scoring:
            raise InputError(
                f"the reports mix scoring versions, whose curves, weights or rounding differ: {one} is from "
                f"Lighthouse {first.version} and {other} from {run.version}"
            )


def pooling_doubts(groups: Iterable[Sequence[Run]]) -> Iterator[str]:
    """Each group is to give one estimate."""
    for runs in groups:
        if len(set(map(host_and_page_of, runs))) > 1:
            yield f"reports of different addresses count as one page ({listed(run.url for run in runs)})"


def doubts(*sides: Sequence[Run]) -> Iterator[str]:
    """What makes the figure less trustworthy than its interval says."""
    runs = [run for side in sides for run in side]
    # Such as a redirect to a login page, or a load that was cut short.
    for text, count in Counter(text for run in runs for text in run.warnings).most_common(_MAX_OWN_WARNINGS):
        yield f"Lighthouse said of {count} of {len(runs)} runs: {text}"
    if odd := [r for r in runs if abs(r.scoring.rounded_points(np.array(r.row)).sum() - r.score) > 1]:
        names = listed(run.path.name for run in odd)
        yield f"the score written in {names} does not follow from its metrics, from which Rumline works"
    if len({run.version for run in runs}) > 1:
        versions = listed(run.version for run in runs)
        yield f"the reports are from Lighthouse {versions}, which score alike but may measure differently"
    if len({run.throttling for run in runs} - {None}) > 1:
        methods = listed(run.throttling for run in runs if run.throttling)
        yield f"the reports mix the throttling methods {methods}"
    distinct = {(run.url, run.fetch_time, *run.values.values()) for run in runs}
    if len(distinct) < len(runs):
        yield (
            f"{len(runs) - len(distinct)} of the {len(runs)} reports are copies of another, "
            "so the interval is too narrow"
        )
    indexes = [[run.benchmark_index for run in side if run.benchmark_index] for side in sides]
    speeds = [median(side) for side in indexes if side]
    if speeds and max(speeds) > _OTHER_MACHINE_RATIO * min(speeds):
        yield (
            f"the sides ran at different machine speeds (benchmark index {speeds[0]:.0f} and "
            f"{speeds[-1]:.0f}), which moves the score by itself"
        )
