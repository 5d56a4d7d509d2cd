"""A budget with its verdict, as the API, the page and messages give it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated

from pydantic import Field, computed_field

from rumline_aggregator.answers import Answer, Time, rounded
from rumline_aggregator.budgets.verdict import Status
from rumline_core.model.vitals import VITALS
from rumline_core.reports.numbers import MISSING, counted, milliseconds, percent

Quote = Callable[[str], str]
Figure = Annotated[float, rounded(6)]


class JudgedBudget(Answer):
    """The store keeps these as JSON, so the names of its fields are a stored format too."""

    id: str
    app: str
    filter: Mapping[str, Sequence[str]]
    metric: str
    percentile: float | None
    max: float | None
    min: float | None
    window: str
    status: Status
    last_known: Status | None = Field(None, description="While it is unknown, what it was last found to be.")
    since: Time | None = Field(description="When it was found met or broken; null while it is unknown.")
    value: Figure | None
    low: Figure | None = Field(description="With high, the 99% interval; null where there is no bound.")
    high: Figure | None
    events: int
    visitors: int
    visitors_over: int = Field(description="Those with an event beyond the limit.")
    sampled: bool = Field(description="The counts are those of a sample.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return self.sentence(str)

    @property
    def limit(self) -> float:
        return self.max or self.min or 0

    @property
    def figure_name(self) -> str:
        if self.percentile is None:
            return "APDEX" if self.metric == "apdex" else "the share of errors"
        return f"the p{self.percentile:g} of {self.metric}"

    @property
    def title(self) -> str:
        return f"{self.figure_name.removeprefix('the ')} {self.limit_text} over {self.window}"

    @property
    def limit_text(self) -> str:
        return f"{'at most' if self.min is None else 'at least'} {self.format(self.limit)}"

    @property
    def interval_text(self) -> str:
        low, high = self.format(self.low), self.format(self.high)
        if self.high is None:
            return MISSING if self.low is None else f"{low} or more"
        return f"up to {high}" if self.low is None else f"{low} to {high}"

    def format(self, value: float | None) -> str:
        if value is None:
            return MISSING
        if self.metric == "errors":
            return percent(value, 2)
        is_score = self.metric == "apdex" or (self.metric in VITALS and not VITALS[self.metric].unit)
        return f"{value:.3f}" if is_score else milliseconds(value)

    def audience(self, quote: Quote = str) -> str:
        filters = (quote(f"{name}={','.join(values)}") for name, values in self.filter.items())
        return " ".join(filters) or "everyone"

    def sentence(self, quote: Quote) -> str:
        """`quote` wraps names, which are often those that visitors' browsers sent."""
        was = " When it could last be judged, it was broken." if self.last_known == "broken" else ""
        subject = f"For {self.audience(quote)}, {self.figure_name}"
        if self.value is None:
            return f"{subject} is unknown: there were no events in the last {self.window}.{was}"
        figure = (
            f"{subject} is {self.format(self.value)} over {self.window}; the budget is {self.limit_text}."
        )
        visitors = counted(self.visitors, "sampled visitor" if self.sampled else "visitor")
        if self.status == "unknown":
            interval = "" if self.interval_text == MISSING else f": its 99% interval is {self.interval_text}"
            return f"{figure} With {visitors}, there is too little data to tell{interval}.{was}"
        hit = {"apdex": "an unsatisfying wait", "errors": "an error"}.get(self.metric, "more than that")
        on_limit_side = self.value <= self.limit if self.min is None else self.value >= self.limit
        kept = "" if on_limit_side == (self.status == "met") else " The difference could be chance."
        return f"{figure}{kept} {self.visitors_over:,} of {visitors} had {hit}."


class BudgetsAnswer(Answer):
    budgets: Sequence[JudgedBudget]
