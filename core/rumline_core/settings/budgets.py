"""A budget: a limit on one figure of a page or an audience."""

import hashlib
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from rumline_core.clock import DAY_MS, MINUTE_MS, parse_span_ms
from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset
from rumline_core.model.dimensions import TAG_PREFIX
from rumline_core.model.vitals import PERCENTILE, VITALS
from rumline_core.text import quoted

METRICS = ("time", "apdex", "errors", *VITALS)

_Limit = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]


class Budget(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    filter: dict[str, tuple[str, ...]] = {}  # each dimension's accepted values, as they are stored
    metric: str = "time"
    percentile: Annotated[float, Field(strict=True, ge=1, lt=100)] = PERCENTILE
    max: _Limit | None = None
    min: _Limit | None = None
    window: str = "1h"

    @field_validator("filter", mode="before")
    @classmethod
    def _stored_values(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        # TOML reads the key tag.plan as a table inside a table.
        tags = given["tag"] if isinstance(given.get("tag"), dict) else {}
        flat = {name: value for name, value in given.items() if not (tags and name == "tag")}
        flat |= {f"{TAG_PREFIX}{key}": value for key, value in tags.items()}
        return {name: _filter_values(name, value) for name, value in sorted(flat.items())}

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, given: str) -> str:
        for metric in METRICS:
            if metric.lower() == given.lower():
                return metric
        raise ValueError(f"expected one of {', '.join(METRICS)}")

    @field_validator("window")
    @classmethod
    def _span(cls, window: str) -> str:
        if not MINUTE_MS <= parse_span_ms(window, "a window") <= 30 * DAY_MS:
            raise ValueError("a budget's window is from 1m to 30d")
        return window

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        needed, other = ("min", "max") if self.metric == "apdex" else ("max", "min")
        if getattr(self, needed) is None or getattr(self, other) is not None:
            raise ValueError(f"a budget on {self.metric} takes {needed}, and no {other}")
        if not self.has_percentile:
            if "percentile" in self.model_fields_set:
                raise ValueError(f"a budget on {self.metric} takes no percentile")
            if not 0 < self.limit < 1:
                example = 0.9 if self.metric == "apdex" else 0.02
                raise ValueError(f"{needed} of {self.metric} lies between 0 and 1, such as {example}")
        if unknown := [name for name in self.filter if not self.dataset.has(name)]:
            raise ValueError(f"a budget on {self.metric} cannot be filtered by {unknown[0]}")
        return self

    @property
    def id(self) -> str:
        """Among the budgets of its app. A budget that is changed in any way is a new one."""
        identity = (
            sorted(self.filter.items()),
            self.metric,
            float(self.percentile),
            self.limit,
            self.window_ms,
        )
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:12]

    @property
    def limit(self) -> float:
        return float(self.max or self.min or 0)

    @property
    def has_percentile(self) -> bool:
        return self.metric not in ("apdex", "errors")

    @property
    def dataset(self) -> Dataset:
        return WEB_VITALS if self.metric in VITALS else TIMINGS

    @property
    def window_ms(self) -> int:
        return parse_span_ms(self.window, "a window")


def _filter_values(name: str, given: Any) -> tuple[str, ...]:
    if not TIMINGS.has(name):
        known = ", ".join([*TIMINGS.dimensions, f"{TAG_PREFIX}KEY"])
        raise ValueError(f"a filter is one of {known}, not {quoted(name)}")
    texts = given if isinstance(given, list | tuple) else [given]
    if not texts or not all(isinstance(text, str) and text for text in texts):
        raise ValueError(f"the filter {name} takes a text in quotes, or a list of them")
    return tuple(sorted({value for text in texts for value in TIMINGS.dimension(name).parse(text)}))
