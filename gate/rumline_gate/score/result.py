"""The result. Its field names are those of the JSON document."""

from dataclasses import dataclass
from typing import Any, Literal

import orjson

VERSION = 1


@dataclass(frozen=True)
class PageScore:
    page: str
    score: float
    sd: float | None  # None for one sample, or none
    samples: int  # 0 for an imputed page
    contribution: float  # a build's add up to its score less 0.5
    median: float | None
    reference_median: float
    saturated: Literal["slow", "fast"] | None  # at an end of the scale, where further change hardly shows


@dataclass(frozen=True)
class BuildScore:
    build: str
    platform: str | None
    score: float
    sd: float | None  # the spread of single samples' scores, not the uncertainty of `score`
    imputed: tuple[str, ...]
    imputation_sd: float  # the uncertainty that imputing adds to `score`
    missing: tuple[str, ...]  # the pages that were not measured, whether imputed or not
    samples: int
    is_reference: bool
    timestamp: str | None
    release: str | None
    pages: tuple[PageScore, ...] | None  # with `explain`; the largest contribution first


@dataclass(frozen=True)
class CombinedScore:
    build: str
    score: float
    sd: float | None
    imputation_sd: float
    is_reference: bool
    timestamp: str | None


@dataclass(frozen=True)
class Unscored:
    build: str
    platform: str | None  # None also for the combination of platforms
    reason: str


@dataclass(frozen=True)
class Reference:
    """What one platform's builds were scored against, and on which pages."""

    platform: str | None
    builds: tuple[str, ...]
    pages: tuple[str, ...]
    categories: tuple[tuple[str, ...], ...] | None


@dataclass(frozen=True)
class Component:
    share: float  # of the metrics' variance
    loadings: tuple[float, ...]


@dataclass(frozen=True)
class MetricOverlap:
    """How far the metrics say the same. Rows, columns and loadings follow `metrics`."""

    metrics: tuple[str, ...]
    samples: int
    correlation: tuple[tuple[float, ...], ...]
    components: tuple[Component, ...]
    redundant: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class BuildScores:
    """Lists are in the order of time, or of the input where builds have no times."""

    scores: tuple[BuildScore, ...]
    combined: tuple[CombinedScore, ...]
    unscored: tuple[Unscored, ...]
    latest_build: str  # scored or not: the last that has a reference and, if possible, is not part of it
    references: tuple[Reference, ...]
    metrics: tuple[str, ...]
    missing: str
    weights: dict[str, float]  # they add up to 1
    overlap: MetricOverlap | None
    warnings: tuple[str, ...]

    @property
    def latest(self) -> tuple[BuildScore, ...]:
        """The latest build's score on each platform that has one."""
        return tuple(score for score in self.scores if score.build == self.latest_build)

    @property
    def latest_unscored(self) -> tuple[Unscored, ...]:
        """The scores that the latest build lacks. A platform with no reference counts only if all are so."""
        comparable = {None, *(reference.platform for reference in self.references)}
        return tuple(
            entry
            for entry in self.unscored
            if entry.build == self.latest_build and (entry.platform in comparable or not self.latest)
        )

    def to_document(self) -> dict[str, Any]:
        """What `rumline score --json` prints."""
        return {"version": VERSION, **orjson.loads(orjson.dumps(self))}
