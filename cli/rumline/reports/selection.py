"""How a report says which events it is about."""

from collections.abc import Mapping, Sequence

from rumline_aggregator.api.answers import RangeAnswer
from rumline_core.reports.model import Text
from rumline_core.reports.numbers import moment


def selection(app: str, filters: Mapping[str, Sequence[str]]) -> str:
    """Such as "shop, where os=ios and country=DE or FR"."""
    conditions = " and ".join(f"{name}={' or '.join(values)}" for name, values in filters.items())
    return f"{app}, where {conditions}" if conditions else app


def headline(answer: RangeAnswer) -> Text:
    return Text(
        f"{selection(answer.app, answer.filters)}, {moment(answer.start_ms)} to {moment(answer.end_ms)} UTC"
    )
