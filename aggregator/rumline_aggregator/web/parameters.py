"""A request's query parameters. A misspelt one is refused, or the answer would mislead."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from rumline_aggregator.query.query import MAX_GROUPS, MAX_POINTS, Query
from rumline_core.clock import DAY_MS, format_span, parse_span_ms, parse_time_ms
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS, Dataset
from rumline_core.model.dimensions import TAG_PREFIX
from rumline_core.text import quoted

_MAX_GROUPING = 16
_TIMES = {"since": "from", "until": "to"}


def _name(field: str) -> str:
    return _TIMES.get(field, field)


Span = Annotated[int | None, BeforeValidator(lambda text, info: parse_span_ms(text, info.field_name))]
Time = Annotated[int | None, BeforeValidator(lambda text, info: parse_time_ms(text, _name(info.field_name)))]
Flag = Annotated[bool, Field(description="true or false")]
Whole = Annotated[int, BeforeValidator(float)]
Network = Annotated[Literal["include", "exclude"], Field(description="include or exclude")]
Threshold = Annotated[
    float | None, Field(gt=0, le=DAY_MS, description=f"a number above 0 and at most {DAY_MS}")
]


def count_field(default: int, maximum: int) -> Any:
    return Field(default, ge=1, le=maximum, description=f"a whole number from 1 to {maximum}")


def choices(name: str, text: str, allowed: Collection[str]) -> tuple[str, ...]:
    """Values separated by commas."""
    given = text.split(",") if text else []
    for value in given:
        if value not in allowed:
            raise InputError(f"{name} must be one of {', '.join(allowed)}, not {quoted(value)}")
    return tuple(dict.fromkeys(given))


class Parameters(BaseModel):
    """An empty value counts as not given. A field's description says what it must be.

    An excluded field is no parameter, but is made from them.
    """

    model_config = ConfigDict(frozen=True)

    given: dict[str, str] = Field({}, exclude=True)  # every parameter, as it was last written

    @classmethod
    def known(cls) -> tuple[str, ...]:
        return tuple(field.alias or name for name, field in cls.model_fields.items() if not field.exclude)

    @classmethod
    def is_filter(cls, name: str) -> bool:
        return False

    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        given: dict[str, str] = {}
        filters: dict[str, list[str]] = {}
        for name, value in pairs:
            if cls.is_filter(name):
                filters[name] = [*filters.get(name, ()), value]
            elif name not in (known := cls.known()):
                raise InputError(f"unknown parameter {quoted(name)}; known are {', '.join(known) or 'none'}")
            elif value and given.get(name, value) != value:
                raise InputError(f"{name} is given twice")
            if value:
                given[name] = value
        try:
            return cls.model_validate({**given, "given": given, "filters": filters})
        except ValidationError as error:
            problem = error.errors()[0]
        if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
            raise cause
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            raise InputError(f"{name} is missing")
        raise InputError(f"{name} must be {cls.model_fields[name].description}, not {quoted(given[name])}")


class RangeParameters(Parameters):
    window: Span = None
    since: Time = Field(None, alias="from")
    until: Time = Field(None, alias="to")

    @property
    def has_range(self) -> bool:
        return (self.window, self.since, self.until) != (None, None, None)

    def range_ms(self, now_ms: int, default_window: str = "1h") -> tuple[int, int]:
        if self.since is not None and self.window:
            raise InputError("give window or from, not both")
        end_ms = now_ms + 1 if self.until is None else self.until
        window_ms = self.window or parse_span_ms(default_window, "window")
        start_ms = max(0, end_ms - window_ms) if self.since is None else self.since
        if start_ms >= end_ms:
            raise InputError("from must be before to" if self.until else "from must not be in the future")
        return start_ms, end_ms


class QueryParameters(RangeParameters):
    """An app, a range, and a filter for each dimension. A repeated filter means any of its values."""

    dataset: ClassVar[Dataset] = TIMINGS
    unfiltered: ClassVar[Collection[str]] = ()  # the dataset's dimensions that are no filter here

    app: str
    filters: dict[str, tuple[str, ...]] = Field({}, exclude=True)

    @classmethod
    def known(cls) -> tuple[str, ...]:
        return (
            *super().known(),
            *(name for name in cls.dataset.dimensions if name not in cls.unfiltered),
            f"{TAG_PREFIX}KEY",
        )

    @classmethod
    def is_filter(cls, name: str) -> bool:
        return cls.dataset.has(name) and name not in cls.unfiltered

    @field_validator("filters")
    @classmethod
    def _stored_values(cls, filters: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {
            name: tuple(
                dict.fromkeys(v for text in texts if text for v in cls.dataset.dimension(name).parse(text))
            )
            for name, texts in filters.items()
            if any(texts)
        }

    def query(self, now_ms: int, default_window: str = "1h") -> Query:
        return Query(self.dataset, (self.app,), *self.range_ms(now_ms, default_window), self.filters)


class GroupingParameters(QueryParameters):
    by: str = ""
    limit: Whole = count_field(MAX_GROUPS, 2 * MAX_GROUPS)
    keep: Literal["busiest", "worst"] = Field("busiest", description="busiest or worst")
    exact: Flag = False

    def grouped_query(self, now_ms: int) -> Query:
        by = parse_grouping(self.by, self.dataset)
        query = replace(self.query(now_ms).by(*by), exact=self.exact)
        return replace(query, limits=dict.fromkeys(by, self.limit), keep_worst=self.keep == "worst")


def stepped(query: Query, step_ms: int) -> Query:
    if query.end_ms - query.start_ms > MAX_POINTS * step_ms:
        raise InputError(f"a step of {format_span(step_ms)} gives over {MAX_POINTS} points; make it longer")
    return replace(query, step_ms=step_ms)


def parse_grouping(text: str, dataset: Dataset, *others: str) -> tuple[str, ...]:
    """Dimensions, or `others`, separated by commas."""
    names = tuple(dict.fromkeys(text.split(",") if text else ()))
    if len(names) > _MAX_GROUPING:
        raise InputError(f"by takes at most {_MAX_GROUPING} dimensions, not {len(names)}")
    for name in names:
        if name not in others and not dataset.has(name):
            known = ", ".join([*dataset.dimensions, f"{TAG_PREFIX}KEY", *others])
            raise InputError(f"by must be one of {known}, not {quoted(name)}")
    return names
