"""The APDEX score, its rating and how it is written."""

from dataclasses import dataclass

TOLERATING_FACTOR = 4
SMALL_SAMPLE = 100
RATINGS = (("Excellent", 94), ("Good", 85), ("Fair", 70), ("Poor", 50), ("Unacceptable", 0))
ZONES = ("satisfied", "tolerating", "frustrated")


def format_score(score: float, digits: int = 2) -> str:
    """Rounded half up, as `Apdex.hundredths` is."""
    return f"{score + 1e-12:.{digits}f}"


@dataclass(frozen=True)
class Apdex:
    satisfied: int
    tolerating: int
    frustrated: int
    t_ms: float | None = None  # None when the events were held to different thresholds
    weight: int = 1  # in a sample, how many of the counted events each one that was read stands for

    @property
    def count(self) -> int:
        return self.satisfied + self.tolerating + self.frustrated

    @property
    def score(self) -> float | None:
        return (self.satisfied + self.tolerating / 2) / self.count if self.count else None

    @property
    def hundredths(self) -> int | None:
        """The score rounded half up, in integers: as a float, 0.845 is a little under the half."""
        if not self.count:
            return None
        return (100 * (2 * self.satisfied + self.tolerating) + self.count) // (2 * self.count)

    @property
    def rating(self) -> str | None:
        hundredths = self.hundredths
        return None if hundredths is None else next(name for name, low in RATINGS if hundredths >= low)

    @property
    def small_sample(self) -> bool:
        return self.count < SMALL_SAMPLE * self.weight

    def __str__(self) -> str:
        threshold = "" if self.t_ms is None else f" [{self.t_ms / 1000:g}]"
        if self.hundredths is None:
            return f"NS{threshold}"
        return f"{self.hundredths / 100:.2f}{threshold}{'*' if self.small_sample else ''}"
