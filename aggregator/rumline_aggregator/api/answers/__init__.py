"""The answers of the routes that read figures. Nothing here needs a store, so the commands import it too."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from rumline_aggregator.answers import Answer, Time, spelt
from rumline_aggregator.query.results import Summary


class RangeAnswer(Answer):
    app: str
    start_ms: Time = spelt("from")
    end_ms: Time = spelt("to")
    filters: Mapping[str, Sequence[str]] = Field({}, description="The accepted values of each dimension.")
    approximate: bool
    sampled: bool
    notes: Sequence[str]

    @classmethod
    def of(cls, summary: Summary[Any], **fields: object) -> Self:
        app = next(iter(summary.query.apps or ()), "")
        return cls.model_validate({"app": app} | vars(summary.query) | vars(summary) | fields)
