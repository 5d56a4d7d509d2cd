"""What kind of change lies between two samples, and the figure that shows it best."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from rumline_gate.stats.changes.noise import deviation, quantile, resolution, winsorised
from rumline_gate.stats.changes.splits import Floats

Kind: TypeAlias = Literal["regression", "improvement", "mixed", "spread", "tail", "drift"]
Direction: TypeAlias = Literal["worse", "better", "neither"]
Shape: TypeAlias = Literal["level", "mixed", "spread", "tail", "drift"]

_CLEAR = 2.5  # standard errors
_LOW, _HIGH = 0.15, 0.85  # about a deviation from the median: in the flanks, and still well populated
# When the width changes, the flanks move apart; each then needs less evidence, since both must show it.
_FLANK_MOVED = 1.5  # standard errors
_COMPARABLE = 0.3  # of two moves, the smaller is more than a side effect from this share of the larger on
# Points that leave for the tail drag the median a little way with them. The level has moved only if the
# median did so by a fifth as far as p90.
_TAIL_TO_MEDIAN = 5.0
_VALLEY = 1.5  # deviations between the inner flanks of two modes
_MODE_SEPARATION = 4.2  # deviations between modes; halving a normal sample gives 2.7, a uniform one 3.5


@dataclass(frozen=True)
class Difference:
    shape: Shape
    figure: str
    before: float
    after: float

    @property
    def moves_level(self) -> bool:
        return self.shape in ("level", "drift")


def compare(before: Floats, after: Floats) -> Difference:
    pooled = np.concatenate([before, after])
    lower, middle, upper = (_rise_at(quantile(pooled, share), before, after) for share in (_LOW, 0.5, _HIGH))
    apart = quantile(before, _HIGH) < quantile(after, _LOW) or quantile(after, _HIGH) < quantile(before, _LOW)
    # A few outliers can hold the upper flank still, so it has a say only if the lower side has two modes.
    flanks = (lower, middle, upper)[: 1 + len(_modes(before if middle > 0 else after))]
    if apart or min(flanks) > _CLEAR or max(flanks) < -_CLEAR:
        return level_difference(before, after)
    if modal := _compare_modes(before, after):
        return modal
    lesser, greater = sorted((abs(lower), abs(upper)))
    if lower * upper < 0 and lesser > max(_FLANK_MOVED, _COMPARABLE * greater):
        widths = (quantile(side, 0.9) - quantile(side, 0.1) for side in (before, after))
        return Difference("spread", "p90 - p10", *widths)
    at_median, at_p90 = (abs(quantile(after, share) - quantile(before, share)) for share in (0.5, 0.9))
    tail_alone = abs(lower) < _CLEAR < abs(upper) and at_p90 > _TAIL_TO_MEDIAN * at_median
    if abs(middle) > _CLEAR and not tail_alone:
        return level_difference(before, after)
    shares = (0.9, 0.95, 0.99) if abs(upper) >= abs(lower) or abs(lower) < _CLEAR else (0.1, 0.05, 0.01)
    share = max(shares, key=lambda share: abs(_rise_at(quantile(pooled, share), before, after)))
    return Difference("tail", f"p{share * 100:.0f}", quantile(before, share), quantile(after, share))


def name(difference: Difference, *, higher_is_better: bool) -> tuple[Kind, Direction]:
    rose = difference.after > difference.before
    if difference.shape == "mixed" or difference.after == difference.before:
        return "mixed" if difference.shape == "level" else difference.shape, "neither"
    if difference.shape == "spread":
        return "spread", "worse" if rose else "better"
    worse = rose != higher_is_better
    if difference.shape == "level":
        return ("regression", "worse") if worse else ("improvement", "better")
    return difference.shape, "worse" if worse else "better"


def level_difference(before: Floats, after: Floats) -> Difference:
    medians = float(np.median(before)), float(np.median(after))
    means = float(winsorised(before).mean()), float(winsorised(after).mean())
    # Ties can hold a median still, and with two modes it can jump against the shift.
    if (medians[1] - medians[0]) * (means[1] - means[0]) > 0:
        return Difference("level", "median", *medians)
    return Difference("level", "trimmed mean", *means)


def _rise_at(cut: float, before: Floats, after: Floats) -> float:
    """By how many standard errors the share of points above `cut` grew. Ties count half."""
    old, new = np.sign(before - cut), np.sign(after - cut)
    error = float(np.concatenate([old, new]).std()) * (1 / len(old) + 1 / len(new)) ** 0.5
    return float(new.mean() - old.mean()) / error if error else 0.0


def _compare_modes(before: Floats, after: Floats) -> Difference | None:
    old, new = _modes(before), _modes(after)
    if len(old) == len(new) == 1:
        return None
    pairs = [(old[0], new[0]), (old[-1], new[-1])]
    moves = [float(np.median(now) - np.median(was)) for was, now in pairs]
    if moves[0] * moves[1] > 0 and min(map(abs, moves)) > _COMPARABLE * max(map(abs, moves)):
        return level_difference(before, after)
    noise = max(deviation(mode) for mode in (*old, *new))
    if len(old) == len(new) and max(map(abs, moves)) <= noise:  # the modes stayed, and their shares changed
        return Difference("mixed", "mean", float(before.mean()), float(after.mean()))
    which = int(abs(moves[1]) >= abs(moves[0]))
    medians = (float(np.median(mode)) for mode in pairs[which])
    return Difference("mixed", ("lower mode", "upper mode")[which], *medians)


def _modes(values: Floats) -> list[Floats]:
    """The sample cut in two where that leaves the least variance, if the halves lie well apart."""
    ordered = np.sort(values)
    size = len(ordered)
    fewest = max(4, size // 10)
    if size < 4 * fewest:
        return [ordered]
    pulled_in = np.clip(ordered, ordered[fewest // 2], ordered[-1 - fewest // 2])
    left = np.arange(1, size)
    cut = 1 + int((np.cumsum(pulled_in - pulled_in.mean())[:-1] ** 2 / (left * (size - left))).argmax())
    if not fewest <= cut <= size - fewest:
        return [ordered]
    lower, upper = ordered[:cut], ordered[cut:]
    # Neighbouring whole numbers are not modes.
    noise = max(((deviation(lower) ** 2 + deviation(upper) ** 2) / 2) ** 0.5, resolution(ordered) / 2)
    apart = np.median(upper) - np.median(lower) > _MODE_SEPARATION * noise
    # A long tail can lie far from the bulk too, but there is no valley before it.
    valley = quantile(upper, 0.1) - quantile(lower, 0.9) > _VALLEY * noise
    return [lower, upper] if apart and valley else [ordered]
