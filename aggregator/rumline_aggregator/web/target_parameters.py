"""The parameters that select targets, in the API and on the page."""

from typing import Annotated, Literal

from pydantic import Field

from rumline_aggregator.query.targets import TargetGrouping, TargetSelection
from rumline_aggregator.web.parameters import Network, Parameters

TargetType = Annotated[
    Literal["request", "script", "resource", "element", "document"] | None,
    Field(description="request, script, resource, element or document"),
]
Speedup = Annotated[float, Field(gt=0, le=1, description="a number above 0 and at most 1, such as 0.5")]


class TargetParameters(Parameters):
    type: TargetType = None
    target: str = ""
    host: str = ""
    stage: str = ""
    party: Literal["first", "third"] | None = Field(None, description="first or third")
    group: TargetGrouping = Field("target", description="target, host or mixed")
    network: Network = "exclude"

    def selection(self) -> TargetSelection:
        return TargetSelection(
            type=self.type or "",
            target=self.target,
            host=self.host,
            stage=self.stage,
            third_party=None if self.party is None else self.party == "third",
            with_documents=self.network == "include" or self.type == "document",
            grouping=self.group,
        )
