"""Whether runs belong together: refusals where the scores mean different things, else warnings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import Literal

import numpy as np

from rumline_core.errors import InputError
from rumline_core.text import listed, quoted
from rumline_core.verdicts import Verdict
from rumline_gate.lighthouse.pages import host_and_page_of, was_redirected
from rumline_gate.lighthouse.reader import Run

# The index is noisy on one machine too, so only a large gap is pointed out.
_OTHER_MACHINE_RATIO = 1.3
_MAX_RUN_WARNINGS = 5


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
    for text, count in Counter(text for run in runs for text in run.warnings).most_common(_MAX_RUN_WARNINGS):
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
    if shared := len(runs) - len({run.identity for run in runs}):
        yield f"{shared} of the reports are copies of one on the other side"
    if len(sides) == 2 and _faster_machine(*sides):
        base_index, head_index = map(_benchmark_index, sides)
        yield (
            f"the sides ran at different machine speeds (benchmark index {base_index:.0f} and "
            f"{head_index:.0f}), which moves the score by itself"
        )


def other_explanation(verdict: Verdict, base: Sequence[Run], head: Sequence[Run]) -> str | None:
    """What, besides the code, may have brought this pass or fail about."""
    methods = [{run.throttling for run in side} - {None} for side in (base, head)]
    if all(methods) and methods[0] != methods[1]:
        return "the sides were measured with different throttling methods"
    if verdict == "pass" and any(map(was_redirected, head)) and not any(map(was_redirected, base)):
        return "only the head was redirected, so it may have shown another page, such as a login"
    return None


def machine_explanation(verdict: Verdict, base: Sequence[Run], head: Sequence[Run]) -> str | None:
    """For reports that were not made in turn on one machine."""
    favoured = "head" if verdict == "pass" else "base"
    return f"the {favoured} ran on a faster machine" if _faster_machine(base, head) == favoured else None


def _faster_machine(base: Sequence[Run], head: Sequence[Run]) -> Literal["base", "head"] | None:
    slow, fast = sorted(map(_benchmark_index, (base, head)))
    if not slow or fast <= _OTHER_MACHINE_RATIO * slow:
        return None
    return "head" if fast == _benchmark_index(head) else "base"


def _benchmark_index(runs: Sequence[Run]) -> float:
    """0 if no report has one."""
    return median([run.benchmark_index for run in runs if run.benchmark_index] or [0])
